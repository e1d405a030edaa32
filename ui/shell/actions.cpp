#include "ui/shell/actions.hpp"

#include <QActionGroup>
#include <QLineEdit>

#include "ui/pages/page.hpp"

namespace sluice::ui {

Actions::Actions(Console& console, QWidget* window)
    : QObject(window), console_(console), window_(*window) {
  for (const auto addGroup :
       {&Actions::addPages, &Actions::addEditing, &Actions::addViewing, &Actions::addThemes}) {
    groups_.emplace_back();
    (this->*addGroup)();
  }
  groups_.emplace_back();
  open = add("Open another gateway…", QKeySequence::Open);
  help = add("Help", Qt::Key_Question);
  help->setShortcuts({Qt::Key_Question, Qt::Key_F1});
  connect(add("Close the window", Qt::CTRL | Qt::Key_Q), &QAction::triggered, window,
          &QWidget::close);

  connect(&console.session(), &Session::stateChanged, this, &Actions::update);
  connect(&console.draft(), &Draft::changed, this, &Actions::update);
  update();
}

QAction* Actions::add(const QString& text, const QKeySequence& keys) {
  auto* action = new QAction(text, this);
  action->setShortcut(keys);
  action->setAutoRepeat(false);
  window_.addAction(action);
  groups_.back().append(action);
  return action;
}

void Actions::addPages() {
  for (const PageEntry& page : pageRegistry()) {
    QAction* action = add(page.title, QString("Ctrl+%1").arg(groups_.back().size() + 1));
    connect(action, &QAction::triggered, this, [this, &page] { console_.go({page.name()}); });
  }
}

void Actions::addEditing() {
  apply = add("Apply the draft");
  apply->setShortcuts({Qt::CTRL | Qt::Key_Return, Qt::CTRL | Qt::Key_Enter});
  discard = add("Discard the draft");
  undo = add("Undo", QKeySequence::Undo);
  connect(apply, &QAction::triggered, this, [this] {
    // What is still being typed belongs to the draft, and must be right.
    if (auto* field = qobject_cast<QLineEdit*>(window_.focusWidget());
        field && field->isModified()) {
      Q_EMIT field->editingFinished();
      if (field->property("state") == "invalid") return;
    }
    console_.draft().apply(apply->data().toString());
  });
  connect(discard, &QAction::triggered, &console_.draft(), &Draft::discard);
  connect(undo, &QAction::triggered, &console_, &Console::undo);
}

void Actions::addViewing() {
  palette = add("Search or run a command", Qt::CTRL | Qt::Key_K);
  filter = add("Filter this page", Qt::Key_Slash);
  pause = add("Pause or resume", Qt::Key_Space);
  connect(pause, &QAction::triggered, this,
          [this] { console_.session().setPaused(!console_.session().isPaused()); });
  connect(add("Presenter mode", Qt::Key_F11), &QAction::triggered, this,
          [this] { console_.setPresenting(!console_.isPresenting()); });
}

void Actions::addThemes() {
  auto* themes = new QActionGroup(this);
  const std::initializer_list<std::pair<const char*, Theme::Choice>> choices = {
      {"The desktop's theme", Theme::Choice::System},
      {"Light theme", Theme::Choice::Light},
      {"Dark theme", Theme::Choice::Dark}};
  for (const auto& [text, choice] : choices) {
    QAction* action = themes->addAction(add(text));
    action->setCheckable(true);
    followTheme(action,
                [action, own = choice] { action->setChecked(Theme::instance().choice() == own); });

    connect(action, &QAction::triggered, this, [own = choice] { Theme::instance().choose(own); });
  }
}

void Actions::update() {
  const Draft& draft = console_.draft();
  apply->setEnabled(console_.session().canEdit() && !draft.isApplying());
  discard->setEnabled(!draft.isEmpty() && !draft.isApplying());
  undo->setEnabled(discard->isEnabled() || console_.session().canUndo());
}

}  // namespace sluice::ui
