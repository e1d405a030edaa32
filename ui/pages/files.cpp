#include "ui/pages/files.hpp"

#include <QFileDialog>
#include <QSaveFile>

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

void askFileToOpen(QWidget* parent, const QString& title, const QString& kind, FileTaker take) {
  QFileDialog* dialog = makeFileDialog(parent, title, kind, std::move(take));
  dialog->setFileMode(QFileDialog::ExistingFile);
  dialog->open();
}

void askFileToSave(QWidget* parent, const QString& name, const QString& kind, FileTaker take) {
  QFileDialog* dialog = makeFileDialog(parent, "Save as", kind, std::move(take));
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
