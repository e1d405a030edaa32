#include "ui/widgets/combo_box.hpp"

#include <QStyledItemDelegate>
#include <QWheelEvent>

namespace sluice::ui {

ComboBox::ComboBox(const QString& name, const QStringList& options) {
  setAccessibleName(name);
  setFocusPolicy(Qt::TabFocus);
  setSizeAdjustPolicy(AdjustToContents);
  // The default delegate takes no style sheet.
  setItemDelegate(new QStyledItemDelegate(this));
  addItems(options);
}

void ComboBox::wheelEvent(QWheelEvent* event) {
  event->ignore();
}

}  // namespace sluice::ui
