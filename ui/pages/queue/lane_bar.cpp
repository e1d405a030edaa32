#include "ui/pages/queue/lane_bar.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/models/words.hpp"
#include "ui/theme/box.hpp"

namespace sluice::ui {
namespace {

QString lanePartText(const LaneBar::Part& part) {
  return part.label + ": " + countText(part.queued) + " waiting";
}

}  // namespace

LaneBar::LaneBar(const QString& name) {
  setAccessibleName(name);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void LaneBar::set(std::vector<Part> parts, std::int64_t scale) {
  if (parts == parts_ && scale == scale_) return;
  parts_ = std::move(parts);
  scale_ = scale;
  QStringList said;
  for (const Part& part : parts_) said << lanePartText(part);
  setAccessibleDescription(said.join("; "));
  update();
}

QRectF LaneBar::boxOf(std::size_t index) const {
  std::int64_t before = 0;
  for (std::size_t i = 0; i < index; ++i) before += parts_[i].queued;
  const auto edge = [this](std::int64_t count) {
    return std::round(static_cast<double>(count * width()) / static_cast<double>(scale_));
  };
  const double across = edge(before + parts_[index].queued) - edge(before) - 2;
  return {edge(before), 0, std::max(across, 2.0), static_cast<double>(height())};
}

const LaneBar::Part* LaneBar::partAt(const QPoint& point) const {
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    if (boxOf(i).contains(point)) return &parts_[i];
  }
  return nullptr;
}

void LaneBar::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  paintBox(painter, rect(), colors().window, Qt::transparent, 4);
  if (parts_.empty()) paintText(painter, rect().adjusted(10, 0, 0, 0), note("Nobody is waiting"));
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    const QColor edge = part.tenant.isEmpty() ? colors().muted : categoryColor(part.category);
    QColor fill = edge;
    fill.setAlphaF(0.24F);
    const QRectF box = boxOf(i);
    paintBox(painter, box, fill, edge, 4);
    const QRectF room = box.adjusted(8, 0, -6, 0);
    const Text count = countText(part.queued);
    for (const Text& words : {strong(part.label) + "  " + count, count}) {
      if (textWidth(words, Type::Small) > room.width()) continue;
      paintText(painter, room, words, Type::Small);
      break;
    }
  }
}

bool LaneBar::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const Part* part = partAt(help->pos());
  QToolTip::showText(help->globalPos(), part ? plainTip(lanePartText(*part)) : QString(), this);
  return true;
}

void LaneBar::mousePressEvent(QMouseEvent* event) {
  const Part* part = partAt(event->pos());
  if (part && !part->tenant.isEmpty()) Q_EMIT picked(part->tenant);
}

}  // namespace sluice::ui
