#pragma once

// Numbers as people read them.

#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace sluice {

std::string formatCount(std::int64_t count);    ///< 1,900
std::string formatCompact(double value);        ///< 0.5, 912, 20k, 1.4M
std::string formatUsd(std::int64_t nanos);      ///< $0.0042, $2.50, $1,212
std::string formatDuration(Duration duration);  ///< 40 ms, 2.7 s, 5 min, 3 h, 12 days

}  // namespace sluice
