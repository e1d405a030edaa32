#pragma once

#include <array>
#include <limits>
#include <string>
#include <vector>

#include <boost/describe/class.hpp>

#include "base/names.hpp"
#include "base/time.hpp"

namespace sluice::telemetry {

enum class Range : std::uint8_t { Minute, FiveMinutes, Hour, Day };
constexpr std::array<std::string_view, 4> namesOf(Range) {
  return {"1m", "5m", "1h", "24h"};
}

constexpr Duration lengthOf(Range range) {
  return std::array<Duration, 4>{1min, 5min, 1h, 24h}[indexOf(range)];
}

constexpr Duration stepOf(Range range) {
  return std::array<Duration, 4>{1s, 1s, 30s, 10min}[indexOf(range)];
}

/// In JSON it is null.
inline constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();

/// One step of a chart.
struct Point {
  // A second.
  float offered = 0;
  float admitted = 0;
  float refused = 0;
  float shadowRefused = 0;
  float upstream429s = 0;
  float upstreamErrors = 0;
  float tokens = 0;          ///< used, counted on settling
  float reservedTokens = 0;  ///< what those requests had reserved
  // Means over the step.
  float inFlight = 0;
  float queuedInteractive = 0;
  float queuedStandard = 0;
  float queuedBatch = 0;
  // Seconds, of the requests admitted in the step.
  float waitMedian = kUnknown;
  float waitP95 = kUnknown;
  float predictedWait = kUnknown;  ///< the mean estimate, of those that were given one
  float actualWait = kUnknown;     ///< and how long those waited
};
BOOST_DESCRIBE_STRUCT(Point, (),
                      (offered, admitted, refused, shadowRefused, upstream429s, upstreamErrors,
                       tokens, reservedTokens, inFlight, queuedInteractive, queuedStandard,
                       queuedBatch, waitMedian, waitP95, predictedWait, actualWait))

/// A limit over time, with a value for each of the series' points.
struct LimitSeries {
  std::string limit;
  std::vector<float> available;  ///< the lowest level in the step, of the emptiest subject
  std::vector<float> demand;     ///< asked for a second, by all subjects, refused or not
};
BOOST_DESCRIBE_STRUCT(LimitSeries, (), (limit, available, demand))

/// A policy change.
struct Marker {
  Time at{};
  std::int64_t revision = 0;
};
BOOST_DESCRIBE_STRUCT(Marker, (), (at, revision))

/// Point `i` covers a `step` from `start + i * step`. Nothing lies before the gateway's start.
struct Series {
  Time start{};
  Duration step{};
  std::vector<Point> points;
  std::vector<LimitSeries> limits;  ///< a tenant's own, or those per global
  std::vector<Marker> markers;
};
BOOST_DESCRIBE_STRUCT(Series, (), (start, step, points, limits, markers))

}  // namespace sluice::telemetry
