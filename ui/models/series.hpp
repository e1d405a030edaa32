#pragma once

#include <span>

#include "policy/limit.hpp"
#include "telemetry/series.hpp"
#include "ui/widgets/chart_line.hpp"

namespace sluice::ui {

/// `fresh`, preceded by as much of `earlier` as it lacks of `length`, with a gap between the two.
/// A gateway that was restarted has forgotten its charts, but the window need not.
telemetry::Series continued(const telemetry::Series& earlier, telemetry::Series fresh,
                            Duration length);

/// Each value as the mean of the last `count` up to it. What is unknown stays so.
std::vector<float> movingAverage(std::span<const float> values, std::size_t count);

/// One value for each of the series' points, as a chart takes them.
std::vector<QPointF> pointsOf(const telemetry::Series& series, std::span<const float> values);
ChartLine lineOf(const telemetry::Series& series, float telemetry::Point::* field,
                 const QString& name, Tone tone);

/// The depth of each priority's lane.
std::vector<ChartLine> laneLines(const telemetry::Series& series);

/// For a chart of amounts in `unit`.
NumberFormat amountFormat(Unit unit);

}  // namespace sluice::ui
