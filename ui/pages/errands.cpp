#include "ui/pages/errands.hpp"

#include <QApplication>
#include <QClipboard>

#include "ui/widgets/dialog.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {

void enableWhileEditable(Session& session, QWidget* control) {
  const auto follow = [&session, control, tip = control->toolTip()] {
    control->setEnabled(session.canEdit());
    control->setToolTip(session.canEdit() ? tip : plainTip(session.readOnlyReason()));
  };
  QObject::connect(&session, &Session::stateChanged, control, follow);
  follow();
}

void explainMissingRows(Session& session, Feed* feed, Table* table) {
  const auto follow = [&session, table] {
    table->setEmptyText(session.isConnected() ? "Asking the gateway…"
                                              : "Not connected to the gateway.");
  };
  QObject::connect(&session.link(), &Link::statusChanged, table, follow);
  QObject::connect(feed, &Feed::failed, table, [table](const QString& cause) {
    table->setEmptyText("The gateway did not answer: " + cause);
  });
  follow();
}

void submit(Console& console, Dialog* dialog, control::Command command, const Text& success,
            Answer stored) {
  const bool isEdit = command.isEdit();
  dialog->setEnabled(false);
  // The answer outlives the dialog, since it may hold the only copy of a key.
  const auto answer = [&console, open = QPointer(dialog), success, isEdit,
                       stored = std::move(stored)](const control::Result& result) {
    if (result.ok()) {
      if (open) open->accept();
      console.report(result, success, isEdit);
      if (stored) stored(result);
      return;
    }
    const QString cause =
        qs(result.problems.empty() ? result.message : result.problems.front().message);
    if (!open) return console.notify(Tone::No, cause);
    open->setEnabled(true);
    open->setProblem(cause);
  };
  console.session().command(std::move(command), &console, answer);
}

void copyText(Console& console, const QString& text, const QString& what) {
  QApplication::clipboard()->setText(text);
  console.notify(Tone::Ok, "Copied " + what + ".");
}

}  // namespace sluice::ui
