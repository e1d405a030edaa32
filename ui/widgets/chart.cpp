#include "ui/widgets/chart.hpp"

#include <cmath>
#include <numeric>
#include <span>

#include "base/format.hpp"
#include "ui/widgets/chart_plot.hpp"

namespace sluice::ui {
namespace {

constexpr int kChartTitleHeight = 20;

}  // namespace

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
