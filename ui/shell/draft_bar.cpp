#include "ui/shell/draft_bar.hpp"

#include <QCheckBox>

#include "policy/changes.hpp"
#include "ui/models/words.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

QString listOf(const std::vector<Change>& changes) {
  constexpr qsizetype kMostLines = 20;
  QStringList lines;
  for (const Change& change : changes) {
    if (lines.size() == kMostLines) return lines.join('\n') + "\n…";
    lines << qs(describe(change));
  }
  return lines.join('\n');
}

}  // namespace

DraftBar::DraftBar(Console& console, const Actions& actions)
    : console_(console),
      note_(new Field("Note", "Why? A note for the history")),
      summary_(new Label({}, Type::Small, Tone::Muted)),
      atOnce_(new QCheckBox("Apply as I edit")),
      undo_(new Button("Undo", Button::Kind::Normal, Icon::Undo)),
      discard_(new Button("Discard")),
      apply_(new Button("Apply", Button::Kind::Primary)) {
  atOnce_->setFocusPolicy(Qt::TabFocus);
  atOnce_->setToolTip(
      plainTip("Turn this off to gather a draft and preview it, as on a live gateway."));
  setLayout(column({note_, row({atOnce_, {summary_, 1}, undo_, discard_, apply_})}, 8));
  undo_->follow(actions.undo);
  discard_->follow(actions.discard);
  apply_->follow(actions.apply);
  connect(note_, &QLineEdit::textChanged, actions.apply,
          [apply = actions.apply](const QString& text) { apply->setData(text); });
  connect(atOnce_, &QCheckBox::clicked, &console.draft(), &Draft::setActsAtOnce);
  connect(&console.draft(), &Draft::changed, this, &DraftBar::refresh);
  connect(&console.session(), &Session::stateChanged, this, &DraftBar::refresh);
  refresh();
}

void DraftBar::refresh() {
  const Draft& draft = console_.draft();
  const Session& session = console_.session();
  const bool drafting = !draft.isEmpty() && !draft.actsAtOnce();
  if (!drafting) note_->clear();
  for (QWidget* part : std::initializer_list<QWidget*>{note_, discard_, apply_})
    part->setVisible(drafting);
  undo_->setVisible(!drafting);
  atOnce_->setVisible(!drafting && session.hasPlayer());
  atOnce_->setChecked(draft.actsAtOnce());

  const std::vector<Change> changes = drafting ? draft.changes() : std::vector<Change>();
  summary_->setToolTip(plainTip(listOf(changes)));
  summary_->setText(!session.canEdit() ? session.readOnlyReason()
                    : drafting
                        ? draft.isApplying() ? "Storing…" : countText(std::ssize(changes), "change")
                    : session.hasPlayer() ? ""
                                          : "Edits wait here until you apply them.");
}

}  // namespace sluice::ui
