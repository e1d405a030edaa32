#include "ui/pages/history/revision_pane.hpp"

#include <span>

#include "policy/changes.hpp"
#include "ui/models/words.hpp"
#include "ui/pages/errands.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

constexpr std::size_t kChangesListed = 20;

QString withoutBraces(const QString& value) {
  return value.startsWith("{ ") ? value.mid(2).chopped(2) : value;
}

QWidget* makeChangeCard(const Change& change) {
  QVBoxLayout* lines =
      column({(new Label(qs(formatPath(change.path)), Type::Small, Tone::Muted))->wrapped()}, 3);
  const auto add = [lines](const char* sign, const std::optional<std::string>& value, Tone tone) {
    if (!value) return;
    QHBoxLayout* line = row({}, 6);
    line->addWidget(new Label(sign, Type::Code, tone), 0, Qt::AlignTop);
    line->addWidget((new Label(withoutBraces(qs(*value)), Type::Code, tone))->wrapped(), 1);
    lines->addLayout(line);
  };
  add("−", change.before, Tone::No);
  add("+", change.after, Tone::Ok);
  return new Card(lines, Card::Kind::Inset, 8);
}

}  // namespace

QString revisionName(std::int64_t number) {
  return "r" + QString::number(number);
}

RevisionPane::RevisionPane(Console& console)
    : console_(console),
      title_(heading("Revision")),
      state_(new Pill),
      origin_(new Label({}, Type::Small, Tone::Muted)),
      note_((new Label({}, Type::Lead))->wrapped()),
      changes_(column({}, 8)),
      undoHelp_(footnote()),
      copy_(new Button("Copy")),
      undo_(new Button("Undo this revision", Button::Kind::Primary)) {
  setObjectName("revision");
  auto* body = column(
      {column({row({title_, kStretch, state_}), origin_}, 2), note_, changes_, kStretch}, 14);
  setLayout(
      column({{scrolling(padded(body, {16, 16, 16, 0})), 1},
              padded(column({undoHelp_, row({copy_, kStretch, undo_})}, 10), {16, 12, 16, 16})},
             0));
  connect(copy_, &Button::clicked, this, [this] { copyText(console_, asText(), "the diff"); });
  connect(undo_, &Button::clicked, this, [this] {
    console_.run({control::Undo{entry_->number}},
                 "Undid " + strong(revisionName(entry_->number)) + ".");
  });
  connect(&console.session(), &Session::stateChanged, this, &RevisionPane::showUndo);
  showUndo();
}

void RevisionPane::present(const RevisionEntryPtr& entry, std::int64_t undoneBy) {
  undoneBy_ = undoneBy;
  if (std::exchange(entry_, entry) != entry) {
    title_->setText(entry ? "Revision " + QString::number(entry->number) : QString("Revision"));
    origin_->setText(entry ? dateTimeText(entry->time) + " by " + entry->actor : QString());
    note_->setText(strong(entry ? entry->note : QString()));
    note_->setVisible(!note_->text().isEmpty());
    showChanges();
  }
  showUndo();
}

void RevisionPane::showChanges() {
  clearLayout(changes_);
  if (!entry_) return;
  const std::span all(entry_->changes);
  const auto listed = all.first(std::min(all.size(), kChangesListed));
  for (const Change& change : listed) changes_->addWidget(makeChangeCard(change));
  if (all.empty()) changes_->addWidget(footnote("It left the policy as it was."));
  if (all.size() > listed.size()) {
    changes_->addWidget(footnote("And " + countText(std::ssize(all) - std::ssize(listed)) +
                                 " more. Copy has them all."));
  }
}

void RevisionPane::showUndo() {
  const Session& session = console_.session();
  const bool isLatest = entry_ && entry_->number == session.revision();
  state_->setVisible(undoneBy_ > 0 || isLatest);
  state_->set(isLatest ? Tone::Ok : Tone::Muted, isLatest ? "Latest" : "Undone");
  copy_->setEnabled(entry_ != nullptr);

  const QString obstacle = !entry_              ? QString("Choose a revision.")
                           : !session.canEdit() ? session.readOnlyReason()
                           : undoneBy_ > 0 ? "It was undone by " + revisionName(undoneBy_) + "."
                           : entry_->number == 1 ? QString("There is no policy before the first.")
                                                 : QString();
  undo_->setEnabled(obstacle.isEmpty());
  undoHelp_->setText(
      obstacle.isEmpty() ? "Undo is a new revision. Later edits to other fields stay." : obstacle);
}

QString RevisionPane::asText() const {
  QString text =
      oneLine(revisionName(entry_->number) + ", " + origin_->text() + ": " + entry_->note);
  for (const Change& change : entry_->changes) text += "\n" + qs(describe(change));
  return text + "\n";
}

}  // namespace sluice::ui
