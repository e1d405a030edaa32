#include "input.hpp"

#include <QApplication>
#include <QPointer>
#include <QScrollArea>
#include <QTest>

#include "support/files.hpp"
#include "support/http.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/slider.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::test {
namespace {

/// Lets layouts settle and scrolls the point into view, then gives its place in the window.
QPoint reach(QWidget& widget, std::optional<QPoint> at) {
  QTest::qWait(1);
  for (QWidget* parent = widget.parentWidget(); parent; parent = parent->parentWidget()) {
    if (auto* area = qobject_cast<QScrollArea*>(parent)) area->ensureWidgetVisible(&widget);
  }
  return widget.mapTo(widget.window(), at.value_or(widget.rect().center()));
}

QWindow* handleOf(const QWidget& widget) {
  return widget.window()->windowHandle();
}

void activate(const QWidget& widget) {
  if (widget.isActiveWindow()) return;
  widget.window()->activateWindow();
  REQUIRE(soon([&] { return widget.isActiveWindow(); }));
}

}  // namespace

void startQt() {
  if (qApp) return;
  static const TempDir home;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"}) {
    qputenv(name, home.path().c_str());
  }
  // No test may reach the user's own keychain.
  qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
  static int argc = 1;
  static std::string name = "ui_tests";
  static char* argv = name.data();
  // Never destroyed: Qt's own statics are gone by the time ours are.
  new QApplication(argc, &argv);
  QApplication::setOrganizationName("sluice");
  QApplication::setQuitOnLastWindowClosed(false);
}

bool soon(const std::function<bool()>& condition) {
  return QTest::qWaitFor(condition, static_cast<int>(kPatience / 1ms));
}

void showAndActivate(QWidget& window) {
  window.show();
  REQUIRE(QTest::qWaitForWindowExposed(&window));
  activate(window);
}

bool answersTo(const QWidget& widget, const QString& name) {
  const auto* button = qobject_cast<const QAbstractButton*>(&widget);
  return widget.isVisible() && (name.isEmpty() || widget.accessibleName() == name ||
                                widget.objectName() == name || (button && button->text() == name));
}

bool shows(const QWidget& within, const QString& part) {
  return std::ranges::any_of(within.findChildren<ui::Label*>(), [&](const ui::Label* label) {
    return label->isVisible() && label->text().contains(part);
  });
}

void pointAt(QWidget& widget, std::optional<QPoint> at) {
  QTest::mouseMove(handleOf(widget), reach(widget, at));
}

void click(QWidget& widget, std::optional<QPoint> at) {
  activate(widget);
  QWindow* window = handleOf(widget);
  // Each step handles events, and a banner that comes or goes meanwhile moves the whole page.
  auto place = [alive = QPointer(&widget), at, last = reach(widget, at)]() mutable {
    if (alive) last = alive->mapTo(alive->window(), at.value_or(alive->rect().center()));
    return last;
  };
  QTest::mouseMove(window, place());
  QTest::mousePress(window, Qt::LeftButton, {}, place());
  QTest::mouseRelease(window, Qt::LeftButton, {}, place());
}

void clickButton(const QWidget& within, const QString& name) {
  auto& button = find<QAbstractButton>(within, name);
  REQUIRE(soon([&] { return button.isEnabled(); }));
  click(button);
}

void choose(const QWidget& within, const QString& choiceName, int option) {
  auto& choice = find<ui::Choice>(within, choiceName);
  click(choice, choice.optionRect(option).center());
}

void dragTo(ui::Slider& slider, double fraction) {
  constexpr int kSteps = 8;
  const QPoint from = reach(slider, slider.pointAt(slider.fraction()));
  const QPoint to = slider.mapTo(slider.window(), slider.pointAt(fraction));
  QTest::mouseMove(handleOf(slider), from);
  QTest::mousePress(handleOf(slider), Qt::LeftButton, {}, from);
  for (int step = 1; step <= kSteps; ++step) {
    QTest::mouseMove(handleOf(slider), from + (to - from) * step / kSteps);
  }
  QTest::mouseRelease(handleOf(slider), Qt::LeftButton, {}, to);
}

void turnWheel(QWidget& widget) {
  const QPoint at = reach(widget, {});
  QWheelEvent turn(at, widget.window()->mapToGlobal(at), {}, {0, -360}, Qt::NoButton, {},
                   Qt::NoScrollPhase, false);
  QApplication::sendEvent(handleOf(widget), &turn);
}

void press(const QWidget& window, const QKeySequence& keys) {
  activate(window);
  QTest::keyClick(handleOf(window), keys[0].key(), keys[0].keyboardModifiers());
}

void type(const QWidget& window, const QString& text) {
  activate(window);
  for (const char letter : text.toStdString()) QTest::keyClick(handleOf(window), letter);
}

void fill(const QWidget& within, const QString& fieldName, const QString& text) {
  click(find<QLineEdit>(within, fieldName));
  press(within, QKeySequence::SelectAll);
  press(within, Qt::Key_Backspace);
  type(within, text);
  press(within, Qt::Key_Return);
}

QString cellText(const ui::Table& table, const QString& id, int column) {
  const int row = table.rows().rowOf(id);
  return row < 0 ? QString() : table.rows().cell(row, column).text.plain();
}

void clickCell(ui::Table& table, const QString& id, int column) {
  INFO("looking for the row " << id.toStdString());
  pointAt(*table.window(), QPoint(1, 1));
  table.release();  // offscreen, an open tooltip keeps the table from seeing the pointer leave
  REQUIRE(soon([&] { return table.rows().rowOf(id) >= 0; }));
  // Once the pointer is on the table its rows keep still.
  pointAt(*table.viewport(), QPoint(4, 4));
  const QModelIndex index = table.rows().index(table.rows().rowOf(id), column);
  REQUIRE(index.isValid());
  table.scrollTo(index);
  click(*table.viewport(), table.textRect(index).center());
}

}  // namespace sluice::test
