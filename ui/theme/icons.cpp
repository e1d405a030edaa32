#include "ui/theme/icons.hpp"

#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace sluice::ui {
namespace {

const char* outlineOf(Icon icon) {
  switch (icon) {
    case Icon::None: return "";
    case Icon::Logo: return "M3 1.5v8M13 1.5v8M3 5h10M1 13q1.75-2 3.5 0t3.5 0 3.5 0 3.5 0";
    case Icon::Overview: return "M1.5 8.5h2.8L6.4 3l3.2 10 2.1-4.5h2.8";
    case Icon::Tenants: return "M2.5 14V2.5H9V14M9 6.5h4.5V14M1 14h14M5 5.5h1.5M5 8.5h1.5";
    case Icon::Requests: return "M2 5.5h12l-3-3M14 10.5H2l3 3";
    case Icon::Queue: return "M2 3.5h12M2 8h8.5M2 12.5h5";
    case Icon::Policy: return "M2 4.5h12M2 11.5h12M5.5 2.5v4M10.5 9.5v4";
    case Icon::Scenarios: return "M2 3h12v10H2zM6.7 6v4l3.3-2z";
    case Icon::History: return "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 4.8V8l2.2 1.6";
    case Icon::Play: return "M4.5 2.8v10.4L13 8z";
    case Icon::Pause: return "M5.5 3v10M10.5 3v10";
    case Icon::Search: return "M2.5 7a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M10.5 10.5l3 3";
    case Icon::Close: return "M4 4l8 8M12 4l-8 8";
    case Icon::Plus: return "M8 3v10M3 8h10";
    case Icon::Undo: return "M5.5 3l-3 3 3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H6.5";
    case Icon::Trash: return "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9";
    case Icon::Key: return "M2 11a3 3 0 1 0 6 0 3 3 0 1 0-6 0M7.2 8.8L13 3M11 5l2 2";
    case Icon::Export: return "M8 2v8M5 7l3 3 3-3M2.5 11v2.5h11V11";
    case Icon::Import: return "M8 10V2M5 5l3-3 3 3M2.5 11v2.5h11V11";
    case Icon::Menu: return "M2.5 4h11M2.5 8h11M2.5 12h11";
    case Icon::Server: return "M2 2.5h12V7H2zM2 9h12v4.5H2zM4.5 4.75h.1M4.5 11.25h.1";
    case Icon::Plug: return "M6 1.5v3M10 1.5v3M4 4.5h8V7a4 4 0 0 1-8 0zM8 11v3.5";
    case Icon::Chevron: return "M4 6l4 4 4-4";
    case Icon::Back: return "M10 3.5L5.5 8l4.5 4.5";
  }
  return "";
}

QPixmap iconPixmap(Icon icon, const QColor& color, int side) {
  const QString key =
      QString("icon %1 %2 %3").arg(static_cast<int>(icon)).arg(color.rgb()).arg(side);
  QPixmap pixmap;
  if (QPixmapCache::find(key, &pixmap)) return pixmap;
  const QString svg = QString(R"(<svg viewBox="0 0 16 16"><path d="%1" fill="none" stroke="%2" )"
                              R"(stroke-width="1.5" stroke-linecap="round" )"
                              R"(stroke-linejoin="round"/></svg>)")
                          .arg(outlineOf(icon), color.name());
  pixmap = QPixmap(side, side);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  QSvgRenderer(svg.toUtf8()).render(&painter);
  painter.end();
  QPixmapCache::insert(key, pixmap);
  return pixmap;
}

}  // namespace

void paintIcon(QPainter& painter, const QRectF& box, Icon icon, const QColor& color) {
  if (icon == Icon::None) return;
  const int side = qRound(box.width() * painter.device()->devicePixelRatio());
  painter.drawPixmap(box.toRect(), iconPixmap(icon, color, side));
}

void paintMark(QPainter& painter, const QPointF& center, qreal size, Tone tone) {
  const qreal r = size / 2;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(center);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colorOf(tone));
  if (tone == Tone::No) {
    painter.drawPolygon(QPolygonF({{0, -r}, {r * 1.1, r * 0.9}, {-r * 1.1, r * 0.9}}));
  } else if (tone == Tone::Wait) {
    painter.drawPolygon(QPolygonF({{0, -r * 1.1}, {r * 1.1, 0}, {0, r * 1.1}, {-r * 1.1, 0}}));
  } else if (tone == Tone::Ok) {
    painter.drawEllipse(QPointF(), r * 0.9, r * 0.9);
  } else {
    painter.setPen(QPen(colorOf(tone), 1.2));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(QPointF(), r * 0.8, r * 0.8);
  }
  painter.restore();
}

QIcon applicationIcon() {
  QPixmap pixmap(128, 128);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(0x1C, 0x20, 0x26));
  painter.drawRoundedRect(pixmap.rect(), 26, 26);
  paintIcon(painter, {24, 24, 80, 80}, Icon::Logo, QColor(0x56, 0xB4, 0xE9));
  painter.end();
  return pixmap;
}

}  // namespace sluice::ui
