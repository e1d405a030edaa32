#pragma once

// Layouts written as they read: `row({title, kStretch, button})`.

#include <QBoxLayout>
#include <QScrollArea>
#include <initializer_list>

namespace sluice::ui {

struct LayoutItem {
  LayoutItem() = default;
  LayoutItem(QWidget* child, int share = 0) : widget(child), stretch(share) {}
  LayoutItem(QLayout* child, int share = 0) : layout(child), stretch(share) {}

  QWidget* widget = nullptr;
  QLayout* layout = nullptr;
  int stretch = 0;
};

/// Empty space that takes what is left.
inline const LayoutItem kStretch;

inline constexpr int kPageMargin = 16;
inline constexpr int kCardGap = 12;

QHBoxLayout* row(std::initializer_list<LayoutItem> items, int spacing = 8);
QVBoxLayout* column(std::initializer_list<LayoutItem> items, int spacing = 6);
QLayout* padded(QLayout* layout, const QMargins& margins);
QLayout* padded(QLayout* layout, int margin);

/// A widget round a layout, so that it can be hidden as one.
QWidget* boxed(QLayout* layout);

/// Scrolls vertically when `content` does not fit.
QScrollArea* scrolling(QLayout* content);

/// Removes and deletes all that `layout` holds. Safe from a signal of one of those widgets.
void clearLayout(QLayout* layout);

}  // namespace sluice::ui
