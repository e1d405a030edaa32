#include "ui/widgets/bar_chart.hpp"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

namespace sluice::ui {
namespace {

constexpr int kBarChartHead = 20;
constexpr double kWidestBar = 44;

QColor layerColor(const BarChart::Layer& layer) {
  return layer.category ? categoryColor(*layer.category) : colors().edge;
}

}  // namespace

BarChart::BarChart() {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void BarChart::set(const QString& title, QStringList labels, std::vector<Layer> layers,
                   NumberFormat format) {
  labels_ = std::move(labels);
  layers_ = std::move(layers);
  format_ = std::move(format);
  double peak = 0;
  QStringList said;
  for (qsizetype bar = 0; bar < labels_.size(); ++bar) {
    peak = std::max(peak, total(bar));
    if (total(bar) > 0) said << labels_[bar] + ": " + format_(total(bar));
  }
  top_ = roundCeiling(std::max(peak, 2.0));
  setAccessibleName(title);
  setAccessibleDescription(said.join("; "));
  update();
}

double BarChart::total(qsizetype bar) const {
  double sum = 0;
  for (const Layer& layer : layers_) sum += layer.values[static_cast<std::size_t>(bar)];
  return sum;
}

QRectF BarChart::plotArea() const {
  const int scale =
      std::max(textWidth(format_(top_), Type::Tiny), textWidth(format_(top_ / 2), Type::Tiny));
  return QRectF(rect()).adjusted(std::max(scale + 7, scaled(32)), scaled(kBarChartHead) + 14, 0,
                                 -scaled(20));
}

QRectF BarChart::slotOf(qsizetype bar) const {
  const QRectF area = plotArea();
  const double pitch = area.width() / static_cast<double>(labels_.size());
  return {area.left() + pitch * static_cast<double>(bar), area.top(), pitch, area.height()};
}

QString BarChart::readout(qsizetype bar) const {
  QString text = labels_[bar] + ": " + format_(total(bar));
  for (const Layer& layer : layers_) {
    const double value = layer.values[static_cast<std::size_t>(bar)];
    if (value > 0) text += "\n" + oneLine(layer.name) + "  " + format_(value);
  }
  return text;
}

bool BarChart::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  for (qsizetype bar = 0; bar < labels_.size(); ++bar) {
    if (!slotOf(bar).contains(help->pos())) continue;
    QToolTip::showText(help->globalPos(), plainTip(readout(bar)), this, slotOf(bar).toRect());
  }
  return true;
}

void BarChart::paintEvent(QPaintEvent*) {
  if (labels_.isEmpty()) return;
  QPainter painter(this);
  paintHead(painter);
  paintScales(painter);
  for (qsizetype bar = 0; bar < labels_.size(); ++bar) {
    const QRectF slot = slotOf(bar);
    const double across = std::round(std::min(slot.width() * 0.7, kWidestBar));
    const auto yOf = [&](double sum) {
      return std::round(slot.bottom() - sum / top_ * slot.height());
    };
    double sum = 0;
    for (const Layer& layer : layers_) {
      const double bottom = yOf(sum);
      sum += layer.values[static_cast<std::size_t>(bar)];
      // A gap between layers tells them apart without their colours.
      const double tall = bottom - yOf(sum) - (bottom - yOf(sum) > 2 ? 1 : 0);
      painter.fillRect(
          QRectF(std::round(slot.center().x() - across / 2), bottom - tall, across, tall),
          layerColor(layer));
    }
  }
}

void BarChart::paintHead(QPainter& painter) const {
  QRect strip(0, 0, width(), scaled(kBarChartHead));
  const Text title = strong(accessibleName());
  paintText(painter, strip, title);
  const auto entryWidth = [](const Layer& layer) {
    return textWidth(layer.name, Type::Small) + 24;
  };
  int needed = 0;
  for (const Layer& layer : layers_) needed += entryWidth(layer);
  strip.setLeft(std::max(width() - needed, textWidth(title)));
  for (const Layer& layer : layers_) {
    if (entryWidth(layer) > strip.width()) return;
    painter.fillRect(strip.x() + 12, strip.center().y() - 3, 8, 8, layerColor(layer));
    paintText(painter, strip.adjusted(24, 0, 0, 0), note(layer.name), Type::Small);
    strip.setLeft(strip.x() + entryWidth(layer));
  }
}

void BarChart::paintScales(QPainter& painter) const {
  const QRectF area = plotArea();
  for (const double share : {0.0, 0.5, 1.0}) {
    const double y = std::round(area.bottom() - share * area.height());
    painter.fillRect(QRectF(area.left(), y, area.width(), 1), colors().line);
    if (share > 0 && layers_.empty()) continue;
    paintText(painter, QRectF(0, y - 8, area.left() - 6, 16),
              share > 0 ? format_(share * top_) : "0", Type::Tiny, Tone::Muted, Qt::AlignRight);
  }
  const int room = textWidth(labels_.last(), Type::Tiny) + 24;
  const auto every = static_cast<qsizetype>(std::ceil(room / std::max(slotOf(0).width(), 1.0)));
  for (qsizetype bar = labels_.size() - 1; bar >= 0; bar -= every) {
    const int across = textWidth(labels_[bar], Type::Tiny);
    const double left = std::min<double>(slotOf(bar).center().x() - across / 2.0, width() - across);
    paintText(painter, QRectF(left, area.bottom() + 5, across, scaled(15)), labels_[bar],
              Type::Tiny, Tone::Muted);
  }
}

}  // namespace sluice::ui
