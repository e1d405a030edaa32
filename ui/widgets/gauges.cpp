#include "ui/widgets/gauges.hpp"

#include <QPainter>
#include <QPixmapCache>
#include <cmath>

#include "ui/theme/box.hpp"
#include "ui/theme/icons.hpp"

namespace sluice::ui {
namespace {

QBrush hatchBrush(const QColor& color, qreal ratio) {
  const QString key = QString("hatch %1 %2").arg(color.rgb()).arg(ratio);
  QPixmap tile;
  if (!QPixmapCache::find(key, &tile)) {
    const int side = qRound(5 * ratio);
    tile = QPixmap(side, side);
    tile.fill(Qt::transparent);
    QPainter painter(&tile);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(color, 1.3 * ratio));
    for (int x = -side; x <= side; x += side) painter.drawLine(x - 1, side + 1, x + side + 1, -1);
    painter.end();
    tile.setDevicePixelRatio(ratio);
    QPixmapCache::insert(key, tile);
  }
  return {tile};
}

/// Fills the part of a rounded bar between two fractions of its length.
void fillBarPart(QPainter& painter, const QRectF& bar, double from, double to,
                 const QBrush& brush) {
  const auto edge = [&](double at) { return std::round(bar.width() * std::clamp(at, 0.0, 1.0)); };
  if (edge(to) <= edge(from)) return;
  painter.save();
  painter.setClipRect(QRectF(bar.x() + edge(from), bar.y(), edge(to) - edge(from), bar.height()),
                      Qt::IntersectClip);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(brush);
  painter.drawRoundedRect(bar, 3, 3);
  painter.restore();
}

}  // namespace

Tone toneOf(const Level& level) {
  return level.tone.value_or(level.available < 0.15   ? Tone::No
                             : level.available < 0.35 ? Tone::Wait
                                                      : Tone::Ok);
}

int pillWidth(const QString& text) {
  return textWidth(strong(text), Type::Tiny) + 28;
}

void paintPill(QPainter& painter, const QRectF& box, Tone tone, const QString& text) {
  const qreal tall = scaled(20);
  const QRectF pill(box.x(), std::round(box.center().y() - tall / 2),
                    std::min<qreal>(box.width(), pillWidth(text)), tall);
  paintBox(painter, pill, tintOf(tone), Qt::transparent, tall / 2);
  paintMark(painter, {pill.x() + 11.5, pill.center().y()}, 7, tone);
  paintText(painter, pill.adjusted(19, 0, -6, 0), strong(text), Type::Tiny, tone);
}

void paintBucketBar(QPainter& painter, const QRectF& box, const Level& level) {
  const QRectF bar(box.x(), std::round(box.center().y() - 5), box.width(), 10);
  const QColor color = colorOf(toneOf(level));
  fillBarPart(painter, bar, 0, 1, colors().line);
  fillBarPart(painter, bar, 0, level.available, color);
  fillBarPart(painter, bar, level.available, level.available + level.reserved,
              hatchBrush(color, painter.device()->devicePixelRatio()));
  if (level.inDebt) {
    fillBarPart(painter, bar, 0, 12 / bar.width(), colors().no);
    painter.fillRect(QRectF(bar.x() + 3, bar.y() + 4, 6, 2), colors().panel);
  }
}

void paintSparkline(QPainter& painter, const QRectF& box, std::span<const float> values,
                    Tone tone) {
  if (values.size() < 2) return;
  float top = 0;
  for (const float value : values) top = std::fmax(top, value);
  const auto pointOf = [&](std::size_t i) {
    const double along = static_cast<double>(i) / static_cast<double>(values.size() - 1);
    const double up = top > 0 ? 0.8 * values[i] / top : 0;
    return QPointF(box.left() + along * box.width(), box.bottom() - 1 - up * (box.height() - 2));
  };
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(colorOf(tone), 1.4));
  // Separate lines are many times cheaper than one antialiased polyline.
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (!std::isnan(values[i - 1] + values[i])) painter.drawLine(pointOf(i - 1), pointOf(i));
  }
  painter.restore();
}

Pill::Pill(Tone tone, const QString& text) {
  setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  set(tone, text);
}

void Pill::set(Tone tone, const QString& text) {
  if (tone == tone_ && text == text_) return;
  tone_ = tone;
  text_ = text;
  setAccessibleName(text);
  updateGeometry();
  update();
}

QSize Pill::sizeHint() const {
  return {text_.isEmpty() ? 0 : pillWidth(text_), scaled(20)};
}

void Pill::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  paintPill(painter, rect(), tone_, text_);
}

BucketBar::BucketBar(const Level& level) : level_(level) {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void BucketBar::set(const Level& level) {
  if (std::exchange(level_, level) == level) return;
  setAccessibleDescription(QString("%1% available, %2% reserved%3")
                               .arg(qRound(level.available * 100))
                               .arg(qRound(level.reserved * 100))
                               .arg(level.inDebt ? ", in debt" : ""));
  update();
}

void BucketBar::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  paintBucketBar(painter, rect(), level_);
}

}  // namespace sluice::ui
