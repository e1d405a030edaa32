#include "ui/models/series.hpp"

#include <algorithm>
#include <cmath>

#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>

#include "ui/models/words.hpp"

namespace sluice::ui {
namespace {

telemetry::Point unknownPoint() {
  using Members = boost::describe::describe_members<telemetry::Point, boost::describe::mod_public>;
  telemetry::Point point;
  boost::mp11::mp_for_each<Members>(
      [&](auto member) { point.*member.pointer = telemetry::kUnknown; });
  return point;
}

/// Puts `count` values before `values`: those of `earlier` from `offset` on, else `unknown`.
template <class T>
void prependEarlier(std::vector<T>& values, const std::vector<T>& earlier, std::int64_t offset,
                    std::int64_t count, const T& unknown) {
  values.insert(values.begin(), static_cast<std::size_t>(count), unknown);
  const std::int64_t known = std::min(count, std::ssize(earlier) - offset);
  if (known > 0) std::copy_n(earlier.begin() + offset, known, values.begin());
}

}  // namespace

telemetry::Series continued(const telemetry::Series& earlier, telemetry::Series fresh,
                            Duration length) {
  if (earlier.points.empty() || earlier.step != fresh.step) return fresh;
  const std::int64_t back = (fresh.start - earlier.start) / fresh.step;
  const std::int64_t count = std::min(back, length / fresh.step - std::ssize(fresh.points));
  if (count <= 0) return fresh;

  fresh.start -= fresh.step * count;
  prependEarlier(fresh.points, earlier.points, back - count, count, unknownPoint());
  for (telemetry::LimitSeries& limit : fresh.limits) {
    const auto found =
        std::ranges::find(earlier.limits, limit.limit, &telemetry::LimitSeries::limit);
    const telemetry::LimitSeries old =
        found == earlier.limits.end() ? telemetry::LimitSeries() : *found;
    prependEarlier(limit.available, old.available, back - count, count, telemetry::kUnknown);
    prependEarlier(limit.demand, old.demand, back - count, count, telemetry::kUnknown);
  }
  return fresh;
}

std::vector<float> movingAverage(std::span<const float> values, std::size_t count) {
  std::vector<float> means;
  means.reserve(values.size());
  for (std::size_t end = 1; end <= values.size(); ++end) {
    float sum = 0;
    std::size_t taken = 0;
    while (taken < std::min(count, end) && !std::isnan(values[end - 1 - taken]))
      sum += values[end - ++taken];
    means.push_back(taken > 0 ? sum / static_cast<float>(taken) : telemetry::kUnknown);
  }
  return means;
}

std::vector<QPointF> pointsOf(const telemetry::Series& series, std::span<const float> values) {
  std::vector<QPointF> points;
  points.reserve(values.size());
  Time end = series.start;
  for (const float value : values) points.emplace_back(chartTime(end += series.step), value);
  return points;
}

ChartLine lineOf(const telemetry::Series& series, float telemetry::Point::* field,
                 const QString& name, Tone tone) {
  std::vector<float> values;
  values.reserve(series.points.size());
  for (const telemetry::Point& point : series.points) values.push_back(point.*field);
  // Counted by the second, a rate is mostly noise. Waits are left alone: their spikes matter.
  const bool isWait = std::isnan(telemetry::Point().*field);
  const bool isFine = series.step <= 1s && series.step * std::ssize(values) > 61s;
  return {name, tone, pointsOf(series, isFine && !isWait ? movingAverage(values, 5) : values)};
}

std::vector<ChartLine> laneLines(const telemetry::Series& series) {
  using telemetry::Point;
  return {lineOf(series, &Point::queuedInteractive, "interactive", Tone::Wait),
          lineOf(series, &Point::queuedStandard, "standard", Tone::Ok),
          lineOf(series, &Point::queuedBatch, "batch", Tone::Muted)};
}

NumberFormat amountFormat(Unit unit) {
  if (unit != Unit::Usd) return compactText;
  return [](double nanos) { return amountText(Unit::Usd, qRound64(nanos)); };
}

}  // namespace sluice::ui
