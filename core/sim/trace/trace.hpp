#pragma once

#include "sim/scenario/source.hpp"

namespace sluice::sim {

struct Trace {
  std::vector<Scripted> arrivals;  ///< in order, the first at zero
  std::optional<Time> start;       ///< if its times are dates
  bool hasUsers = false;
  bool wholeMinutes = false;  ///< its times have no seconds
};

/// Reads CSV with a header row, or JSON lines. Throws an Error with `name`, the line and the cause.
Trace parseTrace(std::string bytes, std::string_view name);

}  // namespace sluice::sim
