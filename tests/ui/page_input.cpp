#include "page_input.hpp"

#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QHelpEvent>
#include <QLineEdit>
#include <QTest>
#include <QTextDocumentFragment>
#include <QToolTip>

#include "base/file.hpp"
#include "policy/toml_text.hpp"

namespace sluice::test {

ui::Dialog& dialogTitled(const QWidget& window, const QString& title) {
  INFO("looking for the dialog " << title.toStdString());
  const auto open = [&] { return findNow<ui::Dialog>(window); };
  REQUIRE(soon([&] { return open() && open()->windowTitle().startsWith(title); }));
  return *open();
}

void awaitDialogsClosed(const QWidget& window) {
  REQUIRE(soon([&] { return findNow<QDialog>(window) == nullptr; }));
}

void pickOption(const QWidget& within, const QString& name, const QString& option) {
  auto& box = find<QComboBox>(within, name);
  const int index = box.findText(option);
  REQUIRE(index >= 0);
  click(box);
  QAbstractItemView* list = box.view();
  REQUIRE(soon([&] { return list->isVisible(); }));
  QTest::keyClick(list, Qt::Key_Home);
  for (int i = 0; i < index; ++i) QTest::keyClick(list, Qt::Key_Down);
  QTest::keyClick(list, Qt::Key_Return);
}

void nameFile(const QWidget& window, const std::filesystem::path& path) {
  auto& dialog = find<QFileDialog>(window);
  auto& name = find<QLineEdit>(dialog, "fileNameEdit");
  name.selectAll();
  QTest::keyClicks(&name, QString::fromStdString(path));
  QTest::keyClick(&name, Qt::Key_Return);
}

std::string exportedBy(const QWidget& window, const QString& button, const TempDir& folder) {
  const std::filesystem::path path = folder.path() / "exported.txt";
  std::filesystem::remove(path);
  clickButton(window, button);
  nameFile(window, path);
  REQUIRE(soon([&] { return std::filesystem::exists(path); }));
  return readFile(path);
}

QStringList columnTexts(const ui::Table& table, int column) {
  QStringList texts;
  for (int row = 0; row < table.rows().rowCount(); ++row) {
    texts << table.rows().cell(row, column).text.plain();
  }
  return texts;
}

QString tooltipOver(ui::Table& table, const QString& id, int column) {
  const QPoint at = table.visualRect(table.rows().index(table.rows().rowOf(id), column)).center();
  QHelpEvent hover(QEvent::ToolTip, at, table.viewport()->mapToGlobal(at));
  QApplication::sendEvent(table.viewport(), &hover);
  const QString markup = QToolTip::text();
  QToolTip::hideText();
  return QTextDocumentFragment::fromHtml(markup).toPlainText();
}

std::string writtenAt(const Tree& tree, const Path& path) {
  const boost::json::value* value = valueAt(tree, path);
  return value ? toInlineToml(*value) : "";
}

}  // namespace sluice::test
