#include "ui/widgets/chart_line.hpp"

#include <algorithm>
#include <cmath>

namespace sluice::ui {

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

double valueNear(const ChartLine& line, double x, double reach) {
  auto found = std::ranges::lower_bound(line.points, x, {}, &QPointF::x);
  const bool between = found != line.points.begin() && found != line.points.end();
  if (found != line.points.begin() && (!between || x - found[-1].x() < found->x() - x)) --found;
  const bool near = found != line.points.end() && (between || std::abs(found->x() - x) <= reach);
  return near ? found->y() : std::nan("");
}

}  // namespace sluice::ui
