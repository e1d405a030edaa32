#pragma once

#include <QPointF>
#include <span>

#include "ui/theme/theme.hpp"
#include "ui/widgets/chart_axis.hpp"

namespace sluice::ui {

struct ChartLine {
  QString name;
  Tone tone = Tone::Ok;
  std::vector<QPointF> points;          ///< by x; a y of NaN is a gap
  std::optional<std::size_t> category;  ///< a `categoryColor` in place of the tone's
};

QColor lineColor(const ChartLine& line);
std::span<const QPointF> pointsWithin(const ChartLine& line, const ChartAxis& axis);
double peakOf(std::span<const QPointF> points);

/// The unbroken runs of a line, with only the lowest and highest point of each `step` of x.
std::vector<QList<QPointF>> thinnedRuns(std::span<const QPointF> points, double step);

/// NaN where the line has no point near `x`.
double valueNear(const ChartLine& line, double x, double reach);

}  // namespace sluice::ui
