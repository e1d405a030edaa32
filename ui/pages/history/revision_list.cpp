#include "ui/pages/history/revision_list.hpp"

#include "policy/changes.hpp"
#include "ui/models/words.hpp"
#include "ui/pages/errands.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

constexpr std::int64_t kRevisionBatch = 100;

enum class RevisionColumn { Number, Time, Actor, What, State };

std::vector<Column> revisionColumns() {
  return {{"Revision", 76},
          {"Time", 124},
          {"Actor", 130, 1},
          {"Change", 220, 6},
          {"", 124, 0, Qt::AlignRight}};
}

QString changeSummary(const std::vector<Change>& changes) {
  if (changes.empty()) return "No change";
  const Change& first = changes.front();
  const QString where = qs(formatPath(first.path));
  if (changes.size() > 5) return countText(std::ssize(changes), "change");
  if (changes.size() > 1) return where + " and " + countText(std::ssize(changes) - 1) + " more";
  if (!first.after) return where + " removed";
  return where + (first.before ? ": " + qs(*first.before) + " → " : " = ") + qs(*first.after);
}

Cell revisionCell(const RevisionEntry& entry, std::int64_t undoneBy, RevisionColumn column) {
  switch (column) {
    case RevisionColumn::Number: return {strong(revisionName(entry.number))};
    case RevisionColumn::Time: return {muted(dateTimeText(entry.time))};
    case RevisionColumn::Actor: return {entry.actor};
    case RevisionColumn::What:
      if (entry.note.isEmpty()) return {changeSummary(entry.changes)};
      return {.text = entry.note, .detail = changeSummary(entry.changes)};
    case RevisionColumn::State: break;
  }
  if (undoneBy > 0) return {.text = "Undone by " + revisionName(undoneBy), .picture = PillMark{}};
  return {note(entry.undoes > 0 ? "undoes " + revisionName(entry.undoes) : "")};
}

}  // namespace

RevisionList::RevisionList(Console& console, RevisionPane& pane)
    : console_(console),
      pane_(pane),
      table_(new Table("Revisions", revisionColumns(), 46)),
      older_(new Button("Show older")) {
  setLayout(column({{tableCard(table_), 1}, row({older_, kStretch})}, 8));
  older_->hide();

  auto* feed = new Feed(
      console.session(), this, 2s, [this] { return newerRevisions(); },
      [this](const std::vector<control::Revision>& revisions) { take(revisions); });
  explainMissingRows(console.session(), feed, table_);
  connect(&console.session(), &Session::policyChanged, feed, &Feed::refresh);
  connect(&console.session(), &Session::restarted, this, [this] {
    entries_.clear();
    opensOnLatest_ = true;
    showRows();
  });
  connect(older_, &Button::clicked, this, &RevisionList::fetchOlder);
  connect(table_, &Table::selected, this, [this] {
    opensOnLatest_ = false;
    showChosen();
  });
}

std::optional<admin::Call<std::vector<control::Revision>>> RevisionList::newerRevisions() const {
  const std::int64_t latest = console_.session().revision();
  const std::int64_t missing = latest - (entries_.empty() ? 0 : entries_.begin()->first);
  if (missing <= 0) return std::nullopt;
  return admin::calls::revisions(static_cast<std::size_t>(std::min(missing, kRevisionBatch)),
                                 latest);
}

void RevisionList::fetchOlder() {
  console_.session().call(
      admin::calls::revisions(kRevisionBatch, entries_.rbegin()->first - 1), this,
      [this](const std::vector<control::Revision>& revisions) {
        take(revisions);
        if (revisions.empty()) older_->hide();
      },
      [this](const QString& cause) { console_.notify(Tone::No, cause); });
}

void RevisionList::take(const std::vector<control::Revision>& revisions) {
  if (revisions.empty()) return;
  // After a long absence, what lies beyond the gap is fetched again as older.
  if (!entries_.empty() && revisions.back().number > entries_.begin()->first + 1) entries_.clear();
  for (const control::Revision& revision : revisions) {
    entries_[revision.number] = std::make_shared<RevisionEntry>(
        RevisionEntry{revision.number, revision.time, qs(revision.actor), qs(revision.note),
                      revision.undoes, revision.changes()});
  }
  showRows();
}

void RevisionList::showRows() {
  QStringList ids;
  std::vector<std::pair<RevisionEntryPtr, std::int64_t>> shown;
  undoneBy_.clear();
  for (const auto& [number, entry] : entries_) {
    // An undo that was itself undone leaves its revision in force.
    const std::int64_t undoneBy = undoneBy_[number];
    if (entry->undoes > 0 && undoneBy == 0) undoneBy_[entry->undoes] = number;
    ids << QString::number(number);
    shown.emplace_back(entry, undoneBy);
  }
  older_->setVisible(!entries_.empty() && entries_.rbegin()->first > 1);
  const QString latest = ids.value(0);
  table_->setRows(std::move(ids), [shown = std::move(shown)](std::size_t i, int column) {
    return revisionCell(*shown[i].first, shown[i].second, static_cast<RevisionColumn>(column));
  });
  // Once a revision is on show, another's must not slip under the Undo button.
  if (!latest.isEmpty() && std::exchange(opensOnLatest_, false)) table_->select(latest);
  showChosen();
}

void RevisionList::showChosen() {
  const auto found = entries_.find(table_->selectedId().toLongLong());
  if (found == entries_.end()) return pane_.present(nullptr, 0);
  pane_.present(found->second, undoneBy_[found->first]);
}

void RevisionList::hideEvent(QHideEvent*) {
  opensOnLatest_ = true;
}

}  // namespace sluice::ui
