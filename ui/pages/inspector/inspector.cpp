#include "ui/pages/inspector/inspector.hpp"

#include <QApplication>

#include "ui/models/words.hpp"
#include "ui/pages/inspector/limit_editor.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/scroll_into_view.hpp"
#include "ui/widgets/slider.hpp"

namespace sluice::ui {
namespace {

std::vector<LimitKey> limitKeysOf(const Policy& policy, const Tenant* tenant) {
  std::vector<LimitKey> keys;
  if (tenant) {
    for (const Limit& limit : tenant->limits) keys.push_back({tenant->name, limit.name});
  }
  for (const Limit& limit : policy.limits) keys.push_back({"", limit.name});
  return keys;
}

QString weightMeaning(const Policy& policy, const Tenant& tenant) {
  double others = 0;
  for (const auto& [name, other] : policy.tenants) {
    if (name != tenant.name && other.priority == tenant.priority && !other.suspended)
      others += other.weight;
  }
  const QString lane = qs(nameOf(tenant.priority));
  if (others == 0) return "the only " + lane + " tenant";
  return percentText(tenant.weight / (tenant.weight + others)) + " of " + lane + " when busy";
}

}  // namespace

Inspector::Inspector(Console& console)
    : console_(console),
      name_(heading({})),
      state_(new Pill),
      deselect_(new Button(Icon::Close, "Show only the global limits")),
      subtitle_(new Label({}, Type::Small, Tone::Muted)),
      shares_(makeShares()),
      limits_(column({}, 12)),
      hints_(column({})) {
  setAccessibleName("Inspector");
  auto* title = row({{name_, 1}, state_, deselect_}, 4);
  title->addStrut(scaled(28));
  scroll_ = scrolling(padded(column({hints_, shares_, limits_, kStretch}, 14), {16, 2, 16, 12}));
  setLayout(column({padded(column({title, subtitle_}, 0), {16, 12, 16, 10}), {scroll_, 1}}, 0));

  const auto question = [this]() -> std::optional<admin::Call<telemetry::TenantDetail>> {
    if (!console_.session().snapshot()->tenant(console_.tenant().toStdString())) return {};
    return admin::calls::tenant(console_.tenant().toStdString());
  };
  auto* feed =
      new Feed(console.session(), this, 500ms, question, [this](telemetry::TenantDetail detail) {
        detail_ = std::move(detail);
        refresh();
      });
  connect(&console, &Console::tenantChanged, this, [this, feed] {
    detail_.reset();
    feed->refresh();
    refresh();
  });
  connect(&console.session(), &Session::snapshotChanged, this, &Inspector::refresh);
  connect(&console.session(), &Session::stateChanged, this, &Inspector::refresh);
  connect(&console.draft(), &Draft::changed, this, &Inspector::refresh);
  connect(deselect_, &Button::clicked, this, [this] { console_.selectTenant({}); });
}

QWidget* Inspector::makeShares() {
  priority_ = new Choice("Priority", optionsOf<Priority>());
  weightTitle_ = new Label;
  weight_ = (new Field("Weight value"))->fitted();
  weightSlider_ = new Slider("Weight");
  connect(priority_, &Choice::chosen, this, [this](int index) {
    console_.draft().set(tenantPath("priority"),
                         boost::json::value(nameOf(static_cast<Priority>(index))));
  });
  connect(weightSlider_, &Slider::moved, this, [this](double fraction) {
    const double weight = weights_.valueAt(fraction);
    console_.draft().set(tenantPath("weight"),
                         weight < 3 ? std::round(weight * 10) / 10 : std::round(weight));
  });
  connect(weight_, &Field::committed, this, [this](const QString& text) {
    bool isNumber = false;
    const double weight = text.toDouble(&isNumber);
    const QString problem = isNumber && std::isfinite(weight)
                                ? console_.draft().set(tenantPath("weight"), weight)
                                : "A weight is a number, such as 3 or 0.5.";
    if (problem.isEmpty()) return;
    weight_->setInvalid(problem);
    console_.notify(Tone::No, problem);
  });
  return boxed(column({row({new Label("Priority"), kStretch, priority_}),
                       column({row({{weightTitle_, 1}, weight_}), weightSlider_}, 3)},
                      12));
}

Path Inspector::tenantPath(const char* field) const {
  return {"tenants", console_.tenant().toStdString(), field};
}

void Inspector::reveal(const QString& limit) {
  refresh();
  const auto found = std::ranges::find(
      editors_, limit.toStdString(), [](const LimitEditor* editor) { return editor->key().name; });
  if (found == editors_.end()) return;
  LimitEditor* editor = *found;
  editor->show();
  editor->reveal();
  scrollIntoView(editor);
}

void Inspector::showEvent(QShowEvent*) {
  refresh();
}

void Inspector::refresh() {
  if (!isVisible()) return;
  const PolicyPtr policy = console_.draft().policy();
  const Tenant* tenant = policy->tenant(console_.tenant().toStdString());
  showHead(tenant);
  shares_->setVisible(tenant != nullptr);
  if (tenant) showShares(*tenant);
  showHints();
  showLimits(tenant);
}

void Inspector::showHead(const Tenant* tenant) {
  const telemetry::TenantRow* live =
      tenant ? console_.session().snapshot()->tenant(tenant->name) : nullptr;
  name_->setText(tenant ? qs(tenant->name) : "All traffic");
  deselect_->setVisible(tenant != nullptr);
  state_->setVisible(live != nullptr);
  if (live) state_->set(toneOf(live->state), stateText(live->state));
  if (!tenant) return subtitle_->setText("Choose a tenant to tune its own limits.");

  QString facts = tenant->plan.empty() ? "No plan" : "Plan " + qs(tenant->plan);
  if (detail_) facts += ", " + countText(detail_->activeUsers, "active user");
  if (live && live->boosted && tenant->boost) {
    facts +=
        QString(", %1× until %2").arg(tenant->boost->factor).arg(clockText(tenant->boost->until));
  }
  subtitle_->setText(facts);
}

void Inspector::showShares(const Tenant& tenant) {
  shares_->setEnabled(console_.session().canEdit());
  priority_->setCurrent(static_cast<int>(tenant.priority));
  weightTitle_->setText("Weight " + note(weightMeaning(*console_.draft().policy(), tenant)));
  weight_->setValue(QString::number(tenant.weight), console_.draft().touches(tenantPath("weight")));
  if (!weightSlider_->hasFocus()) weightSlider_->setFraction(weights_.fractionOf(tenant.weight));
}

void Inspector::showHints() {
  // A hint that came or went would move the slider that is being dragged.
  if (QApplication::mouseButtons() != Qt::NoButton) return;
  const std::vector<telemetry::Hint> hints =
      detail_ ? detail_->hints : std::vector<telemetry::Hint>();
  if (hints_->count() != std::ssize(hints)) {
    clearLayout(hints_);
    while (hints_->count() < std::ssize(hints)) hints_->addWidget(new Banner(Tone::Wait));
  }
  int next = 0;
  for (const telemetry::Hint& hint : hints) {
    static_cast<Banner*>(hints_->itemAt(next++)->widget())->set(Tone::Wait, qs(hint.text));
  }
}

void Inspector::showLimits(const Tenant* tenant) {
  const std::vector<LimitKey> keys = limitKeysOf(*console_.draft().policy(), tenant);
  if (!std::ranges::equal(keys, editors_, {}, {}, &LimitEditor::key)) {
    editors_.clear();
    clearLayout(limits_);
    for (const LimitKey& key : keys) {
      if (tenant && key.tenant.empty() &&
          (editors_.empty() || !editors_.back()->key().tenant.empty())) {
        limits_->addWidget(new Label(strong("Shared with all tenants"), Type::Small, Tone::Muted));
      }
      limits_->addWidget(editors_.emplace_back(new LimitEditor(console_, key)));
    }
  }
  for (LimitEditor* editor : editors_) {
    editor->refresh(viewOf(editor->key()), detail_ ? &*detail_ : nullptr);
  }
}

const telemetry::LimitView* Inspector::viewOf(const LimitKey& key) const {
  if (!key.tenant.empty() && !detail_) return nullptr;
  const auto& views = key.tenant.empty() ? console_.session().snapshot()->limits : detail_->limits;
  const auto found =
      std::ranges::find(views, key.name, [](const auto& view) { return view.level.limit; });
  return found == views.end() ? nullptr : &*found;
}

}  // namespace sluice::ui
