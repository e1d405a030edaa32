#include "ui/theme/box.hpp"

namespace sluice::ui {

void paintBox(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& border,
              qreal radius) {
  const bool bordered = border.alpha() > 0;
  const qreal inset = bordered ? 0.5 : 0;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(bordered ? QPen(border) : QPen(Qt::NoPen));
  painter.setBrush(fill);
  painter.drawRoundedRect(box.adjusted(inset, inset, -inset, -inset), radius, radius);
  painter.restore();
}

}  // namespace sluice::ui
