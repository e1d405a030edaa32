#pragma once

// For chart.cpp alone.

#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QValueAxis>
#include <cmath>

#include "ui/theme/box.hpp"
#include "ui/widgets/chart.hpp"

namespace sluice::ui {

/// Qt Charts draws the lines. The scales and marks round them are painted here, to the pixel.
class Chart::Plot : public QChartView {
public:
  explicit Plot(Chart* owner)
      : QChartView(owner), owner_(*owner), x_(new QValueAxis), y_(new QValueAxis) {
    setRenderHint(QPainter::Antialiasing);
    setFocusPolicy(Qt::NoFocus);
    setViewportUpdateMode(FullViewportUpdate);
    viewport()->setAutoFillBackground(false);
    scene()->setItemIndexMethod(QGraphicsScene::NoIndex);
    chart()->setBackgroundVisible(false);
    chart()->legend()->hide();
    chart()->setMargins({});
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    x_->hide();
    y_->hide();
    chart()->addAxis(x_, Qt::AlignBottom);
    chart()->addAxis(y_, Qt::AlignLeft);
  }

  void replot() {
    const double target = owner_.target_ ? owner_.target_->at * 1.2 : 0;
    top_ = roundCeiling(std::max({owner_.peak(), owner_.leastTop_, target}));
    const int labels = std::max(textWidth(owner_.format_(top_), Type::Tiny),
                                textWidth(owner_.format_(top_ / 2), Type::Tiny));
    area_ = QRectF(rect()).adjusted(std::max(labels + 7, scaled(32)), 8, -1, -scaled(20));
    // The lines' own area is a little taller, so that one along the top or bottom is not cut.
    const double bleed = 2 * top_ / std::max(area_.height(), 1.0);
    chart()->setPlotArea(area_.adjusted(0, -2, 0, 2));
    y_->setRange(-bleed, top_ + bleed);

    qsizetype used = 0;
    // The first line is the most important, and so goes on top.
    for (auto line = owner_.lines_.rbegin(); line != owner_.lines_.rend(); ++line) {
      for (QList<QPointF>& run : thinnedRuns(pointsWithin(*line, axis()), 2 * perPixel())) {
        if (run.size() == 1) {
          const QPointF reach(1.5 * perPixel(), 0);  // a point alone would draw nothing
          run = {run.front() - reach, run.front() + reach};
        }
        // x goes in as a fraction: moving Qt's own axis would lay every line out twice.
        for (QPointF& point : run) point.setX((point.x() - axis().from()) / span());
        QLineSeries* series = seriesAt(used++);
        series->setPen(QPen(lineColor(*line), 1.5, Qt::SolidLine, Qt::FlatCap, Qt::BevelJoin));
        series->replace(run);
      }
    }
    while (series_.size() > used) {
      chart()->removeSeries(series_.last());
      delete series_.takeLast();
    }
    viewport()->update();
  }

  double xOf(double at) const { return area_.left() + (at - axis().from()) / perPixel(); }

protected:
  void drawBackground(QPainter* painter, const QRectF&) override {
    for (const double value : {0.0, top_ / 2, top_}) {
      levelLine(*painter, value, colors().line);
      paintText(*painter, QRectF(0, yOf(value) - 8, area_.left() - 6, 16),
                value == 0 ? "0" : owner_.format_(value), Type::Tiny, Tone::Muted, Qt::AlignRight);
    }
    for (const ChartMark& tick : axis().ticks(static_cast<int>(area_.width()) / scaled(68))) {
      const int across = textWidth(tick.label, Type::Tiny);
      const QRectF box(xOf(tick.at) - across / 2.0, area_.bottom() + 5, across, scaled(15));
      if (box.right() <= width()) paintText(*painter, box, tick.label, Type::Tiny, Tone::Muted);
    }
    paintMarkers(*painter);
    if (owner_.target_) levelLine(*painter, owner_.target_->at, colors().muted);
  }

  void drawForeground(QPainter* painter, const QRectF&) override {
    if (owner_.target_) paintTargetLabel(*painter, *owner_.target_);
    const std::optional<double> at = axis().crosshair();
    if (!at || *at < axis().from() || *at > axis().to()) return;
    uprightLine(*painter, *at, colors().muted);
    std::vector<Text> readout = {muted(axis().labelOf(*at))};
    for (const ChartLine& line : owner_.lines_) {
      const double value = valueNear(line, *at, 6 * perPixel());
      readout.push_back(strong(std::isnan(value) ? "–" : owner_.format_(value)) +
                        muted(" " + line.name));
      if (std::isnan(value)) continue;
      const QRectF dot(xOf(*at) - 3, yOf(std::min(value, top_)) - 3, 7, 7);
      paintBox(*painter, dot, lineColor(line), colors().panel, 3.5);
    }
    paintReadout(*painter, xOf(*at), readout);
  }

  bool viewportEvent(QEvent* event) override {
    if (event->type() == QEvent::Leave) owner_.axis_.setCrosshair({});
    return QChartView::viewportEvent(event);
  }

  void mouseMoveEvent(QMouseEvent* event) override { owner_.axis_.setCrosshair(pointedAt(*event)); }

  void mousePressEvent(QMouseEvent* event) override {
    const auto at = pointedAt(*event);
    if (at && event->button() == Qt::LeftButton) Q_EMIT owner_.picked(*at);
  }

  void wheelEvent(QWheelEvent* event) override { event->ignore(); }

private:
  const ChartAxis& axis() const { return owner_.axis_; }
  double span() const { return axis().to() - axis().from(); }
  double perPixel() const { return span() / std::max(area_.width(), 1.0); }
  double yOf(double value) const { return area_.bottom() - value / top_ * area_.height(); }

  std::optional<double> pointedAt(const QMouseEvent& event) const {
    if (event.position().x() < area_.left()) return {};
    return std::min(axis().to(),
                    axis().from() + (event.position().x() - area_.left()) * perPixel());
  }

  QLineSeries* seriesAt(qsizetype index) {
    if (index == series_.size()) {
      series_.append(new QLineSeries);
      chart()->addSeries(series_.last());
      series_.last()->attachAxis(x_);
      series_.last()->attachAxis(y_);
      x_->setRange(0, 1);
    }
    return series_[index];
  }

  void levelLine(QPainter& painter, double value, const QColor& color) const {
    painter.fillRect(QRectF(area_.left(), std::round(yOf(value)), area_.width(), 1), color);
  }

  void uprightLine(QPainter& painter, double at, const QColor& color) const {
    painter.fillRect(QRectF(std::round(xOf(at)), area_.top(), 1, area_.height()), color);
  }

  void paintTargetLabel(QPainter& painter, const ChartMark& target) const {
    const QRectF box(area_.left(), std::round(yOf(target.at)) - scaled(15) - 1,
                     textWidth(target.label, Type::Tiny) + 8, scaled(15));
    QColor backing = colors().panel;
    backing.setAlphaF(0.85F);
    paintBox(painter, box, backing, Qt::transparent, 3);
    paintText(painter, box, target.label, Type::Tiny, Tone::Muted, Qt::AlignHCenter);
  }

  /// Newest first, so that where labels would collide the newest is the one that is named.
  void paintMarkers(QPainter& painter) const {
    double freeUpTo = width();
    double previous = 2.0 * width();
    for (auto mark = axis().markers().rbegin(); mark != axis().markers().rend(); ++mark) {
      if (mark->at < axis().from() || mark->at > axis().to()) continue;
      // The revisions of one drag are one line.
      if (std::exchange(previous, xOf(mark->at)) - xOf(mark->at) < 3) continue;
      uprightLine(painter, mark->at, colors().edge);
      const int across = textWidth(mark->label, Type::Tiny);
      const double x = xOf(mark->at);
      const double left = x + 4 + across <= width() ? x + 4 : x - 4 - across;
      if (left + across <= freeUpTo) {
        paintText(painter, QRectF(left, area_.top() + 1, across, scaled(15)), mark->label,
                  Type::Tiny, Tone::Muted);
      }
      freeUpTo = std::min(x, left) - 2;
    }
  }

  void paintReadout(QPainter& painter, double x, const std::vector<Text>& lines) const {
    int across = 0;
    for (const Text& line : lines) across = std::max(across, textWidth(line, Type::Tiny) + 16);
    const double left = x > area_.center().x() ? x - 8 - across : x + 8;
    const int tall = scaled(15);
    QRectF box(std::round(std::max(left, 0.0)), area_.top() + 4, across,
               8 + tall * static_cast<int>(lines.size()));
    paintBox(painter, box, colors().raised, colors().line);
    box = QRectF(box.x() + 8, box.y() + 4, across, tall);
    for (const Text& line : lines) {
      paintText(painter, box, line, Type::Tiny);
      box.translate(0, tall);
    }
  }

  Chart& owner_;
  QValueAxis* x_;
  QValueAxis* y_;
  QList<QLineSeries*> series_;
  QRectF area_;
  double top_ = 1;
};

}  // namespace sluice::ui
