#pragma once

// Working a window as a person does. Events go in at the QWindow, so they meet whatever is really
// under the pointer or has the focus, and shortcuts see them first.

#include <QAbstractButton>
#include <QKeySequence>
#include <QWidget>
#include <functional>

#include "support/catch.hpp"

namespace sluice::ui {
class Slider;
class Table;
}  // namespace sluice::ui

namespace sluice::test {

/// Makes the QApplication, once: with no display, and with settings in a folder of its own.
void startQt();

/// Runs the event loop until `condition` holds. Use as REQUIRE(soon(...)).
[[nodiscard]] bool soon(const std::function<bool()>& condition);
void showAndActivate(QWidget& window);

/// Whether it is on show, and `name` is empty or its accessible name, object name or button text.
bool answersTo(const QWidget& widget, const QString& name);

/// Null if there is none just now.
template <class T>
T* findNow(const QWidget& within, const QString& name = {}) {
  for (T* widget : within.findChildren<T*>()) {
    if (answersTo(*widget, name)) return widget;
  }
  return nullptr;
}

/// Waits for it to appear.
template <class T>
T& find(const QWidget& within, const QString& name = {}) {
  INFO("looking for " << T::staticMetaObject.className() << " " << name.toStdString());
  REQUIRE(soon([&] { return findNow<T>(within, name) != nullptr; }));
  return *findNow<T>(within, name);
}

/// Whether any label or banner on show holds `part`.
bool shows(const QWidget& within, const QString& part);

/// `at` is in the widget; left out, its centre. A scroll area is first scrolled to it.
void pointAt(QWidget& widget, std::optional<QPoint> at = {});
void click(QWidget& widget, std::optional<QPoint> at = {});
/// Waits for a button of that name to be enabled.
void clickButton(const QWidget& within, const QString& name);
void choose(const QWidget& within, const QString& choiceName, int option);
void dragTo(ui::Slider& slider, double fraction);
void turnWheel(QWidget& widget);

void press(const QWidget& window, const QKeySequence& keys);
/// Into whatever has the focus.
void type(const QWidget& window, const QString& text);
/// Clicks the field, replaces its text and presses Enter.
void fill(const QWidget& within, const QString& fieldName, const QString& text);

/// Empty if there is no such row.
QString cellText(const ui::Table& table, const QString& id, int column);
/// Waits for the row, and clicks on the cell's text.
void clickCell(ui::Table& table, const QString& id, int column = 0);

}  // namespace sluice::test

template <>
struct Catch::StringMaker<QString> {
  static std::string convert(const QString& text) { return '"' + text.toStdString() + '"'; }
};
