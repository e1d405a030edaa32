#include "ui/pages/requests/why_pane.hpp"

#include <QStackedLayout>

#include "ui/models/words.hpp"
#include "ui/pages/errands.hpp"
#include "ui/pages/requests/lead_up.hpp"
#include "ui/pages/requests/record_words.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/empty_state.hpp"
#include "ui/widgets/facts.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

/// How far back a limit's last change is looked for.
constexpr std::size_t kRevisionsSearched = 50;

std::vector<Facts::Fact> requestFacts(const telemetry::DecisionRecord& record) {
  const auto known = [](std::optional<Duration> time) { return time ? durationText(time) : ""; };
  const auto& charge = record.charge;
  return {{"Tenant", qs(record.tenant)},
          {"User", qs(record.user)},
          {"Key", qs(record.key)},
          {"Address", record.address == record.user ? "" : qs(record.address)},
          {"Model", qs(record.model)},
          {"Priority", qs(nameOf(record.priority))},
          {"Expected wait", known(record.expectedWait)},
          {"First token", charge ? known(charge->firstToken) : ""},
          {"Ran for", charge ? known(charge->duration) : ""}};
}

}  // namespace

WhyPane::WhyPane(Console& console)
    : console_(console),
      states_(new QStackedLayout(this)),
      outcome_(new Pill),
      identity_(new Label({}, Type::Small, Tone::Muted)),
      headline_((new Label({}, Type::Lead))->wrapped()),
      particulars_((new Label)->wrapped()),
      leadUp_(new LeadUp(console.session())),
      checks_((new Table("Limits checked", checkColumns(), 46))->fitted()),
      checksCard_(new Card(column({checks_}), Card::Kind::Inset, 0)),
      charge_(footnote()),
      facts_(new Facts),
      raise_(new Button("Preview a higher limit", Button::Kind::Primary)) {
  setObjectName("why");
  states_->addWidget(new EmptyState(
      Icon::Requests, "Why",
      "Choose a request to see each limit that it met, what it needed, and what was left."));
  states_->addWidget(makeExplanation());

  const auto ifStillOpen = [this] {
    return record_ && !isOver(*record_)
               ? std::optional(admin::calls::decisions("id:" + record_->id, 1))
               : std::nullopt;
  };
  new Feed(console.session(), this, 500ms, ifStillOpen,
           [this](const std::vector<telemetry::DecisionRecord>& found) {
             if (record_ && !found.empty() && found.front().id == record_->id) explain(found[0]);
           });
}

QWidget* WhyPane::makeExplanation() {
  auto* copy = new Button("Copy");
  connect(copy, &Button::clicked, this, [this] { copyText(console_, asText(), "the decision"); });
  connect(raise_, &Button::clicked, this, &WhyPane::raiseLimit);
  checks_->setFocusPolicy(Qt::NoFocus);
  auto* head = column({row({heading("Why"), kStretch, outcome_}), identity_}, 2);
  auto* body = column(
      {head, column({headline_, particulars_}, 8), leadUp_, checksCard_, charge_, facts_, kStretch},
      14);
  return boxed(column({{scrolling(padded(body, {16, 16, 16, 0})), 1},
                       padded(row({copy, kStretch, raise_}), {16, 12, 16, 16})},
                      0));
}

void WhyPane::explain(const telemetry::DecisionRecord& record) {
  if (record_ == record) return;
  const bool isAnother = !record_ || record_->id != record.id || record_->limit != record.limit;
  record_ = record;
  if (isAnother) {
    leadUp_->follow(record);
    fetchRevisions();
  }
  showRecord();
  states_->setCurrentIndex(1);
}

void WhyPane::clear() {
  record_.reset();
  revisions_.clear();
  states_->setCurrentIndex(0);
}

void WhyPane::showRecord() {
  const OutcomeMark mark = outcomeOf(*record_);
  outcome_->set(mark.tone, mark.word);
  identity_->setText(qs(record_->id) + " at " + arrivalText(*record_));
  headline_->setText(strong(qs(record_->headline)));
  particulars_->setText(particularsText(*record_));
  const QString charge = chargeText(*record_);
  charge_->setText(charge);
  charge_->setVisible(!particulars_->text().contains(charge.chopped(1)));
  facts_->set(requestFacts(*record_));
  raise_->setVisible(tellingCheck(*record_) && record_->reason != Reason::UnpricedModel);
  showChecks();
}

void WhyPane::showChecks() {
  QStringList ids;
  QStringList origins;
  for (const telemetry::CheckRecord& check : record_->checks) {
    ids << QString::number(ids.size());
    origins << setBy(check);
  }
  checksCard_->setVisible(!ids.isEmpty());
  checks_->setRows(ids, [checks = record_->checks, origins](std::size_t i, int column) {
    return checkCell(checks[i], origins[static_cast<qsizetype>(i)],
                     static_cast<CheckColumn>(column));
  });
}

void WhyPane::fetchRevisions() {
  const std::int64_t upTo = record_->revision;
  if (!revisions_.empty() && revisions_.front().number == upTo) return;
  revisions_.clear();
  console_.session().call(admin::calls::revisions(kRevisionsSearched, upTo), this,
                          [this, upTo](std::vector<control::Revision> revisions) {
                            if (!record_ || record_->revision != upTo) return;
                            revisions_ = std::move(revisions);
                            showChecks();
                          });
}

QString WhyPane::setBy(const telemetry::CheckRecord& check) const {
  const Path path = pathOf(Limit{.name = check.limit, .origin = {check.origin, check.originName}},
                           record_->tenant);
  const auto last = std::ranges::find_if(
      revisions_, [&](const control::Revision& revision) { return revision.touches(path); });
  const QString place = originText(check.origin, check.originName);
  // The first revision is the file as it came, and no change.
  const bool wasChanged = last != revisions_.end() && last->number > 1;
  return wasChanged ? QString("%1, r%2").arg(place, QString::number(last->number)) : place;
}

QString WhyPane::asText() const {
  const auto line = [](const QStringList& cells) {
    return QString("  %1 %2 %3  %4 %5")
        .arg(cells[0].leftJustified(16), cells[1].rightJustified(9), cells[2].rightJustified(9),
             cells[3].leftJustified(13), cells[4]);
  };
  QStringList lines = {QString("%1 at %2, tenant %3")
                           .arg(qs(record_->id), arrivalText(*record_), qs(record_->tenant)),
                       outcomeOf(*record_).word + ": " + qs(record_->headline),
                       particularsText(*record_)};
  if (!record_->checks.empty()) lines << line({"Limit", "Needs", "Had", "Result", "Set by"});
  for (const telemetry::CheckRecord& check : record_->checks) {
    lines << line({qs(check.limit), amountText(check.unit, check.need),
                   amountText(check.unit, check.had), qs(nameOf(check.result)), setBy(check)});
  }
  lines << chargeText(*record_);
  for (QString& each : lines) each = oneLine(each);
  return lines.join('\n') + '\n';
}

void WhyPane::raiseLimit() {
  const telemetry::CheckRecord& check = *tellingCheck(*record_);
  const Tenant* tenant = console_.draft().policy()->tenant(record_->tenant);
  if (!tenant) {
    return console_.notify(Tone::Wait, strong(qs(record_->tenant)) + " is no longer a tenant.");
  }
  // The inspector has a tenant's limits; those that one user has in their place are in the policy.
  const User* user = tenant->user(record_->user);
  if (user && limitNamed(user->limits, check.limit)) {
    return console_.go(
        {"policy", qs(formatPath({"tenants", record_->tenant, "users", record_->user}))});
  }
  console_.tune(qs(record_->tenant), qs(check.limit));
}

}  // namespace sluice::ui
