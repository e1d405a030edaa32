#include "ui/widgets/tile.hpp"

#include <QPainter>

#include "ui/theme/box.hpp"

namespace sluice::ui {

Tile::Tile(const QString& name) : name_(name), value_("–") {
  setAccessibleName(name);
  setAttribute(Qt::WA_Hover);
  setCursor(Qt::PointingHandCursor);
  setFocusPolicy(Qt::TabFocus);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void Tile::set(const QString& value, const QString& unit, const Text& foot, Tone tone) {
  if (value == value_ && unit == unit_ && foot == foot_ && tone == tone_) return;
  std::tie(value_, unit_, foot_, tone_) = std::tie(value, unit, foot, tone);
  setAccessibleDescription(QString("%1 %2. %3").arg(value, unit, foot.plain()));
  update();
}

QSize Tile::sizeHint() const {
  return {scaled(150), scaled(70) + 24};
}

void Tile::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  const Colors& c = colors();
  paintBox(painter, rect(), c.panel, hasFocus() ? c.ok : underMouse() ? c.edge : c.line, 8);
  const auto line = [&](int top, int tall) {
    return QRectF(13, 12 + scaled(top), width() - 22, scaled(tall));
  };
  paintText(painter, line(0, 18), name_, Type::Small, Tone::Muted);
  const Text unit(Span{"  " + unit_, Tone::Muted, false, Type::Body});
  paintText(painter, line(18, 34), Text(value_) + unit, Type::Big, tone_);
  paintText(painter, line(52, 18), foot_, Type::Small, Tone::Muted);
}

}  // namespace sluice::ui
