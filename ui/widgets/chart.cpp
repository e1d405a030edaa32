#include "ui/widgets/chart.hpp"

#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QValueAxis>
#include <cmath>
#include <numeric>
#include <span>

#include "base/format.hpp"
#include "ui/widgets/card.hpp"

namespace sluice::ui {
namespace {

constexpr int kChartTitleHeight = 20;

QColor lineColor(const ChartLine& line) {
  return line.category ? categoryColor(*line.category) : colorOf(line.tone);
}

std::span<const QPointF> pointsWithin(const ChartLine& line, const ChartAxis& axis) {
  return {std::ranges::lower_bound(line.points, axis.from(), {}, &QPointF::x),
          std::ranges::upper_bound(line.points, axis.to(), {}, &QPointF::x)};
}

double peakOf(std::span<const QPointF> points) {
  double peak = 0;
  for (const QPointF& point : points) peak = std::fmax(peak, point.y());
  return peak;
}

/// The unbroken runs of a line, with only the lowest and highest point of each `step` of x.
std::vector<QList<QPointF>> thinnedRuns(std::span<const QPointF> points, double step) {
  std::vector<QList<QPointF>> runs(1);
  for (auto first = points.begin(); first != points.end();) {
    if (std::isnan(first->y())) {
      if (!runs.back().isEmpty()) runs.emplace_back();
      ++first;
      continue;
    }
    const double end = (std::floor(first->x() / step) + 1) * step;
    const auto last = std::find_if(first + 1, points.end(), [&](const QPointF& point) {
      return point.x() >= end || std::isnan(point.y());
    });
    const auto [low, high] = std::ranges::minmax_element(first, last, {}, &QPointF::y);
    runs.back().append(*std::min(low, high));
    if (low != high) runs.back().append(*std::max(low, high));
    first = last;
  }
  return runs;
}

/// NaN where the line has no point near `x`.
double valueNear(const ChartLine& line, double x, double reach) {
  auto found = std::ranges::lower_bound(line.points, x, {}, &QPointF::x);
  const bool between = found != line.points.begin() && found != line.points.end();
  if (found != line.points.begin() && (!between || x - found[-1].x() < found->x() - x)) --found;
  const bool near = found != line.points.end() && (between || std::abs(found->x() - x) <= reach);
  return near ? found->y() : std::nan("");
}

}  // namespace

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

Chart::Chart(const QString& title, ChartAxis& axis)
    : axis_(axis),
      format_([](double value) { return qs(formatCompact(value)); }),
      plot_(new Plot(this)) {
  setTitle(title);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  connect(&axis, &ChartAxis::rangeChanged, this, &Chart::replotSoon);
  connect(&axis, &ChartAxis::marksChanged, this, [this] { plot_->viewport()->update(); });
  connect(&Theme::instance(), &Theme::changed, this, &Chart::replotSoon);
}

void Chart::setLines(std::vector<ChartLine> lines) {
  if (!std::ranges::equal(lines, lines_, {}, &ChartLine::name, &ChartLine::name)) update();
  lines_ = std::move(lines);
  replotSoon();
}

void Chart::setTitle(const QString& title) {
  if (std::exchange(title_, title) == title) return;
  setAccessibleName(title);
  update();
}

void Chart::setTarget(std::optional<ChartMark> target) {
  if (target == target_) return;
  target_ = std::move(target);
  replotSoon();
}

void Chart::setFormat(NumberFormat format) {
  format_ = std::move(format);
  replotSoon();
}

void Chart::setLeastTop(double top) {
  if (std::exchange(leastTop_, top) != top) replotSoon();
}

double Chart::peak() const {
  double peak = 0;
  for (const ChartLine& line : lines_) peak = std::max(peak, peakOf(pointsWithin(line, axis_)));
  return peak;
}

QString Chart::summary() const {
  QStringList parts;
  for (const ChartLine& line : lines_) {
    const auto points = pointsWithin(line, axis_);
    const auto last = std::find_if(points.rbegin(), points.rend(),
                                   [](const QPointF& point) { return !std::isnan(point.y()); });
    parts << (last == points.rend()
                  ? line.name + ": no data"
                  : QString("%1: latest %2, peak %3")
                        .arg(line.name, format_(last->y()), format_(peakOf(points))));
  }
  if (target_) parts << target_->label;
  return parts.join("; ");
}

QPoint Chart::pointAt(double x) const {
  return {qRound(plot_->xOf(x)), plot_->geometry().center().y()};
}

void Chart::replotSoon() {
  if (!isVisible() || std::exchange(replotDue_, true)) return;
  const auto replot = [this] {
    replotDue_ = false;
    plot_->replot();
    setAccessibleDescription(summary());
  };
  QMetaObject::invokeMethod(this, replot, Qt::QueuedConnection);
}

void Chart::paintEvent(QPaintEvent* event) {
  QRect strip(0, 0, width(), scaled(kChartTitleHeight));
  if (!event->rect().intersects(strip)) return;
  QPainter painter(this);
  paintText(painter, strip, strong(title_));
  if (lines_.size() == 1 && lines_.front().name.isEmpty()) return;
  const int room = width() - textWidth(strong(title_));
  Type type = Type::Small;
  int gap = 8;
  const auto entryWidth = [&](const ChartLine& line) {
    return gap + 12 + textWidth(line.name, type);
  };
  std::span<const ChartLine> shown(lines_);
  const auto needed = [&] {
    return std::transform_reduce(shown.begin(), shown.end(), 0, std::plus(), entryWidth);
  };
  if (needed() > room) std::tie(type, gap) = std::pair(Type::Tiny, 5);
  while (!shown.empty() && needed() > room) shown = shown.first(shown.size() - 1);
  strip.setLeft(width() - needed());
  for (const ChartLine& line : shown) {
    painter.fillRect(strip.x() + gap, strip.center().y(), 8, 2, lineColor(line));
    paintText(painter, strip.adjusted(gap + 12, 0, 0, 0), line.name, type, Tone::Muted);
    strip.setLeft(strip.x() + entryWidth(line));
  }
}

void Chart::resizeEvent(QResizeEvent*) {
  plot_->setGeometry(rect().adjusted(0, scaled(kChartTitleHeight) + 4, 0, 0));
  replotSoon();
}

void Chart::showEvent(QShowEvent*) {
  replotSoon();
}

}  // namespace sluice::ui
