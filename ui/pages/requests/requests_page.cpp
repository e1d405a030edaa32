#include "ui/pages/requests/requests_page.hpp"

#include "telemetry/filter.hpp"
#include "ui/models/words.hpp"
#include "ui/pages/errands.hpp"
#include "ui/pages/files.hpp"
#include "ui/pages/requests/record_words.hpp"
#include "ui/pages/requests/why_pane.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

constexpr std::size_t kRequestsShown = 100;
/// The most that the admin API gives.
constexpr std::size_t kRequestsExported = 10'000;

constexpr std::array<const char*, 4> kOutcomeTerms = {"", "outcome:admitted", "outcome:queued",
                                                      "outcome:refused"};

constexpr const char* kFilterHelp =
    "Every term must hold:\n"
    "  tenant:acme  user:bot-*  limit:user-tpm  model:gpt-4o*\n"
    "  outcome:refused,waited  reason:queue_full  status:413\n"
    "  wait>2s  reserved>=8k  used<100  -tenant:batch\n"
    "A bare word is a request id, or part of a name.";

}  // namespace

RequestsPage::RequestsPage(Console& console)
    : console_(console),
      search_(new SearchField("Filter requests")),
      outcome_(new Choice("Outcome", {"All", "Admitted", "Queued", "Refused"})),
      export_(new Button("Export CSV")),
      problem_((new Label({}, Type::Small, Tone::No))->wrapped()),
      table_(new Table("Requests", requestColumns(), 33)),
      foot_(new Label({}, Type::Small, Tone::Muted)),
      why_(new WhyPane(console)),
      feed_(new Feed(
          console.session(), this, 500ms,
          [this] { return admin::calls::decisions(filter_, kRequestsShown); },
          [this](std::vector<telemetry::DecisionRecord> records) { take(std::move(records)); })) {
  problem_->hide();
  setLayout(
      column({column({makeToolbar(), problem_}), {column({{tableCard(table_), 1}, foot_}, 8), 1}},
             kCardGap));

  connect(table_, &Table::selected, this, &RequestsPage::choose);
  explainMissingRows(console.session(), feed_, table_);
  connect(&console.session(), &Session::restarted, this, [this] {
    // Ids start again with the run.
    why_->clear();
    table_->select({});
    showRows({});
    opening_ = Opening::NewestRefusal;
  });
}

QLayout* RequestsPage::makeToolbar() {
  search_->onWindow()->setPlaceholderText("tenant:acme outcome:refused wait>2s, or a request id");
  search_->setToolTip(plainTip(kFilterHelp));
  connect(search_, &QLineEdit::textChanged, this, [this](const QString& text) {
    if (text.contains("outcome:")) outcome_->setCurrent(0);
    // An id is typed in order to see its Why.
    opening_ = text.contains("req_") ? Opening::NewestMatch : Opening::Nothing;
    changeFilter();
  });
  connect(search_, &QLineEdit::returnPressed, this, [this] {
    if (shownFilter_ == filter_) {
      choose(table_->rows().idAt(0));
    } else {
      opening_ = Opening::NewestMatch;
    }
    table_->setFocus();
  });
  connect(outcome_, &Choice::chosen, this, &RequestsPage::changeFilter);
  connect(export_, &Button::clicked, this, [this] {
    exportCsv(console_, this, "requests.csv",
              admin::calls::decisions(filter_, kRequestsExported).request);
  });
  return row({{search_, 1}, outcome_, export_});
}

QWidget* RequestsPage::sidePane() {
  return why_;
}

void RequestsPage::refresh(const telemetry::SnapshotPtr&) {
  export_->setEnabled(console_.session().isConnected());
}

void RequestsPage::reveal(const Place& place) {
  QString text = place.filter;
  int outcome = 0;
  for (std::size_t i = 1; i < kOutcomeTerms.size(); ++i) {
    if (!(" " + text).endsWith(QString(" ") + kOutcomeTerms[i])) continue;
    text.chop(QString(kOutcomeTerms[i]).size());
    outcome = static_cast<int>(i);
  }
  search_->setText(text.trimmed());
  outcome_->setCurrent(outcome);
  if (place.explains) {
    why_->clear();
    opening_ = Opening::NewestMatch;
  }
  changeFilter();
}

void RequestsPage::changeFilter() {
  const QString text =
      search_->text() + " " + kOutcomeTerms[static_cast<std::size_t>(outcome_->current())];
  std::string filter = text.trimmed().toStdString();
  try {
    const telemetry::DecisionFilter checked(filter);
  } catch (const Error& error) {
    problem_->setText(capitalised(error.what()) + ".");
    problem_->show();
    return;
  }
  problem_->hide();
  if (std::exchange(filter_, std::move(filter)) != filter_) table_->release();
  feed_->refresh();
}

void RequestsPage::take(std::vector<telemetry::DecisionRecord> records) {
  std::vector<RecordPtr> shared;
  shared.reserve(records.size());
  for (telemetry::DecisionRecord& record : records) {
    shared.push_back(std::make_shared<const telemetry::DecisionRecord>(std::move(record)));
  }
  const auto first = std::ranges::find_if(shared, [this](const RecordPtr& record) {
    return opening_ == Opening::NewestMatch ||
           (opening_ == Opening::NewestRefusal && record->outcome == Verdict::Refused);
  });
  const QString opened = first == shared.end() ? QString() : qs((*first)->id);
  shownFilter_ = filter_;
  table_->setEmptyText(emptyText());
  showRows(std::move(shared));
  choose(opened);
}

void RequestsPage::showRows(std::vector<RecordPtr> records) {
  QHash<QString, RecordPtr> known;
  for (int i = 0; i < table_->rows().rowCount(); ++i) {
    const QString id = table_->rows().idAt(i);
    known.insert(id, known_.value(id));
  }
  for (const RecordPtr& record : records) known.insert(qs(record->id), record);
  known_ = std::move(known);
  foot_->setText(records.size() < kRequestsShown
                     ? countText(std::ssize(records), "request") + " on record"
                     : "The newest " + countText(std::ssize(records)) +
                           ". A filter reaches older ones, and an export has up to " +
                           countText(kRequestsExported) + ".");
  table_->setRows<RequestColumn>(
      std::move(records), &telemetry::DecisionRecord::id,
      [](const RecordPtr& record, RequestColumn column) { return requestCell(*record, column); });
}

void RequestsPage::choose(const QString& id) {
  const RecordPtr record = known_.value(id);
  if (!record) return;
  opening_ = Opening::Nothing;
  table_->select(id);
  why_->explain(*record);
}

QString RequestsPage::emptyText() const {
  const telemetry::Snapshot& snapshot = *console_.session().snapshot();
  if (filter_.find("req_") != std::string::npos) {
    return "That request is not on record. The gateway keeps only the latest decisions.";
  }
  if (!filter_.empty()) return "No recent request matches the filter.";
  return snapshot.gateway.address.empty()
             ? "No requests yet."
             : "No requests yet. Send one to " + qs(snapshot.gateway.address) + ".";
}

}  // namespace sluice::ui
