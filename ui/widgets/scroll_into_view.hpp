#pragma once

#include <QScrollArea>
#include <QTimer>

namespace sluice::ui {

/// A moment later, since a widget's place is known only once the layouts round it have settled.
inline void scrollIntoView(QWidget* widget) {
  QTimer::singleShot(50, widget, [widget] {
    for (QWidget* parent = widget->parentWidget(); parent; parent = parent->parentWidget()) {
      if (auto* area = qobject_cast<QScrollArea*>(parent)) area->ensureWidgetVisible(widget, 0, 16);
    }
  });
}

}  // namespace sluice::ui
