#pragma once

// Instants as text, both ways.

#include <string>
#include <string_view>

#include "base/time.hpp"

namespace sluice {

std::string formatInstant(Time time);  ///< 2027-03-01T18:00:00Z

/// 2027-03-01T18:00:00.250000Z, without the fraction if there is none.
std::string formatPreciseInstant(Time time);

/// RFC 3339 with its offset. Throws an Error that says what to write.
Time parseInstant(std::string_view text);

}  // namespace sluice
