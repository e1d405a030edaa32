#include "ui/pages/tenants/tenant_view.hpp"

#include "ui/models/cells.hpp"
#include "ui/pages/errands.hpp"
#include "ui/pages/tenants/tenant_actions.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/tile.hpp"

namespace sluice::ui {
namespace {

enum class TenantTab { Limits, Usage, Access };

/// How much longer the boost lasts, if there is one.
std::optional<Duration> boostLeft(const Tenant& tenant, Time now) {
  if (!tenant.boost || tenant.boost->until <= now) return {};
  return tenant.boost->until - now;
}

Text tenantSummary(const Tenant& tenant, Time now) {
  Text text = QString("%1, %2 priority, weight %3")
                  .arg(tenant.plan.empty() ? "No plan" : "Plan " + qs(tenant.plan),
                       qs(nameOf(tenant.priority)), QString::number(tenant.weight));
  if (const auto left = boostLeft(tenant, now)) {
    text += ", " + strong(QString("boosted %1× for %2 more")
                              .arg(QString::number(tenant.boost->factor), durationText(left)),
                          Tone::Ok);
  }
  return text;
}

void showSpend(Tile& tile, const telemetry::TenantDetail& detail) {
  const auto budget = std::ranges::find_if(detail.limits, [](const telemetry::LimitView& limit) {
    const telemetry::Level& level = limit.level;
    return level.unit == Unit::Usd && level.per == Per::Tenant && level.mode != Mode::Off;
  });
  if (budget == detail.limits.end()) {
    const bool isPriced = detail.total.nanoUsd > 0;
    return tile.set(spendOrDash(detail.total.nanoUsd).plain(), "",
                    isPriced ? "Since the start" : "Nothing priced yet");
  }
  const telemetry::Level& level = budget->level;
  tile.set(amountText(Unit::Usd, level.spent()), "",
           "of " + quotaText(Unit::Usd, budget->amount, budget->period),
           level.shareLeft() < 0.2 ? Tone::Wait : Tone::Text);
}

}  // namespace

TenantView::TenantView(Console& console)
    : console_(console),
      detail_(std::make_shared<telemetry::TenantDetail>()),
      name_(heading({})),
      state_(new Pill),
      summary_(new Label({}, Type::Small, Tone::Muted)),
      boost_(new Button("Boost")),
      suspend_(new Button("Suspend")),
      hint_(new Banner),
      offered_(new Tile("Offered")),
      refused_(new Tile("Refused")),
      used_(new Tile("Used of reserved")),
      spend_(new Tile("Spend")),
      tab_(new Choice("Tenant's view", {"Limits", "Users and models", "Keys and blocks"})),
      limits_(new LimitsTab(console)),
      usage_(new UsageTab(console)),
      access_(new AccessTab(console)) {
  auto* tabs = scrolling(column({limits_, usage_, access_}, 0));
  setLayout(column({makeHead(), hint_, makeTiles(), row({tab_, kStretch}), {tabs, 1}}, kCardGap));
  hint_->hide();

  const auto question = [this] {
    const Tenant* tenant = console_.tenantInForce();
    return tenant ? std::optional(admin::calls::tenant(tenant->name)) : std::nullopt;
  };
  auto* feed =
      new Feed(console.session(), this, 500ms, question, [this](telemetry::TenantDetail detail) {
        take(std::make_shared<telemetry::TenantDetail>(std::move(detail)));
      });
  connect(&console, &Console::tenantChanged, this, [this, feed] {
    take(std::make_shared<telemetry::TenantDetail>());
    feed->refresh();
  });
  connect(tab_, &Choice::chosen, this, &TenantView::showTab);
  showTab();
}

QLayout* TenantView::makeHead() {
  auto* remove = new Button(Icon::Trash, "Remove this tenant", Button::Kind::Normal);
  const auto lever = [this](Button* button, std::function<void(const Tenant&)> act) {
    enableWhileEditable(console_.session(), button);
    connect(button, &Button::clicked, this, [this, act = std::move(act)] {
      if (const Tenant* tenant = console_.tenantInForce()) act(*tenant);
    });
  };
  lever(boost_, [this](const Tenant& tenant) {
    if (boostLeft(tenant, console_.session().snapshot()->at))
      return endBoost(console_, tenant.name);
    askToBoost(console_, this, tenant.name);
  });
  lever(suspend_,
        [this](const Tenant& tenant) { setSuspended(console_, tenant.name, !tenant.suspended); });
  lever(remove, [this](const Tenant& tenant) { askToRemoveTenant(console_, this, tenant); });
  return row(
      {{column({row({name_, state_, kStretch}, 10), summary_}, 2), 1}, boost_, suspend_, remove});
}

QLayout* TenantView::makeTiles() {
  const auto leadTo = [this](Tile* tile, const QString& terms, bool explains) {
    connect(tile, &Tile::clicked, this,
            [this, terms, explains] { console_.showRequests(console_.tenant(), terms, explains); });
  };
  leadTo(offered_, "", false);
  leadTo(refused_, "outcome:refused", true);
  leadTo(used_, "used>0", false);
  connect(spend_, &Tile::clicked, this, [this] { console_.go({"history", "usage"}); });
  return row({offered_, refused_, used_, spend_}, kCardGap);
}

void TenantView::take(telemetry::DetailPtr detail) {
  detail_ = std::move(detail);
  refresh();
  showTiles();
  showTab();
}

void TenantView::refresh() {
  const Tenant* tenant = console_.tenantInForce();
  if (!tenant) return;
  showHead(*tenant);
  if (access_->isVisible()) access_->refresh();
}

void TenantView::showHead(const Tenant& tenant) {
  const telemetry::Snapshot& snapshot = *console_.session().snapshot();
  const telemetry::TenantRow* live = snapshot.tenant(tenant.name);
  const telemetry::TenantState state = live ? live->state : telemetry::TenantState::Idle;
  name_->setText(qs(tenant.name));
  state_->set(toneOf(state), stateText(state));
  summary_->setText(tenantSummary(tenant, snapshot.at));
  boost_->setText(boostLeft(tenant, snapshot.at) ? "End boost" : "Boost");
  suspend_->setText(tenant.suspended ? "Resume" : "Suspend");

  const auto hint = std::ranges::find(snapshot.hints, tenant.name, &telemetry::Hint::tenant);
  hint_->setVisible(hint != snapshot.hints.end());
  if (hint != snapshot.hints.end()) hint_->set(Tone::Wait, qs(hint->text));
}

void TenantView::showTiles() {
  if (detail_->row.name.empty()) {
    for (Tile* tile : {offered_, refused_, used_, spend_}) tile->set(kDash, "", {});
    return;
  }
  const telemetry::Activity& activity = detail_->row.activity;
  const telemetry::Counters& minute = activity.lastMinute;
  offered_->set(compactText(activity.offeredRate), "/s",
                countText(detail_->activeUsers, "active user"));
  showShare(*refused_, minute.refusedShare(), countText(minute.refused) + " in the last minute",
            minute.refusedShare() >= 0.01 ? Tone::No : Tone::Text);
  const auto used = static_cast<double>(minute.tokens());
  const auto reserved = static_cast<double>(minute.reservedTokens);
  showShare(*used_, reserved > 0 ? std::optional(used / reserved) : std::nullopt,
            compactText(used) + " of " + compactText(reserved) + " tokens", Tone::Text);
  showSpend(*spend_, *detail_);
}

void TenantView::showTab() {
  const auto tab = static_cast<TenantTab>(tab_->current());
  limits_->setVisible(tab == TenantTab::Limits);
  usage_->setVisible(tab == TenantTab::Usage);
  access_->setVisible(tab == TenantTab::Access);
  switch (tab) {
    case TenantTab::Limits: return limits_->refresh(detail_);
    case TenantTab::Usage: return usage_->refresh(detail_);
    case TenantTab::Access: return access_->refresh();
  }
}

}  // namespace sluice::ui
