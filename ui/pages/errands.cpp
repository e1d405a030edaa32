#include "ui/pages/errands.hpp"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QSaveFile>

#include "ui/widgets/dialog.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

QFileDialog* makeFileDialog(QWidget* parent, const QString& title, const QString& kind,
                            FileTaker take) {
  auto* dialog = new QFileDialog(parent->window(), title, {}, kind + ";;All files (*)");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, std::move(take));
  return dialog;
}

}  // namespace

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
  const bool isEdit = std::holds_alternative<control::Patch>(command.action);
  dialog->setEnabled(false);
  // The answer outlives the dialog, since it may hold the only copy of a key.
  const auto answer = [&console, open = QPointer(dialog), success, isEdit,
                       stored = std::move(stored)](const control::Result& result) {
    if (result.ok()) {
      if (open) open->accept();
      console.notify(Tone::Ok, success, isEdit && result.status == control::Status::Done);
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

void askFileToOpen(QWidget* parent, const QString& title, const QString& kind, FileTaker take) {
  QFileDialog* dialog = makeFileDialog(parent, title, kind, std::move(take));
  dialog->setFileMode(QFileDialog::ExistingFile);
  dialog->open();
}

void askFileToSave(QWidget* parent, const QString& name, const QString& kind, FileTaker take) {
  QFileDialog* dialog = makeFileDialog(parent, "Export", kind, std::move(take));
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(QFileInfo(name).suffix());
  dialog->selectFile(name);
  dialog->open();
}

void saveFile(Console& console, const QString& path, std::string_view bytes) {
  QSaveFile file(path);
  const Text name = strong(QFileInfo(path).fileName());
  if (file.open(QIODevice::WriteOnly) && file.write(bytes.data(), std::ssize(bytes)) >= 0 &&
      file.commit()) {
    console.notify(Tone::Ok, "Saved " + name + ".");
  } else {
    console.notify(Tone::No, name + " was not saved: " + file.errorString() + ".");
  }
}

void exportCsv(Console& console, QWidget* parent, const QString& name, admin::Request request) {
  askFileToSave(parent, name, "CSV (*.csv)",
                [&console, request = std::move(request)](const QString& path) {
                  console.session().call(
                      admin::calls::asCsv(request), &console,
                      [&console, path](const std::string& csv) { saveFile(console, path, csv); },
                      [&console](const QString& cause) {
                        console.notify(Tone::No, strong("Nothing was exported. ") + cause);
                      });
                });
}

}  // namespace sluice::ui
