#pragma once

#include <cstddef>
#include <string_view>

namespace sluice::telemetry {

/// Telemetry keeps this much of a name that a client chose.
inline constexpr std::size_t kMaxNameBytes = 256;

constexpr std::string_view clipped(std::string_view name) {
  return name.substr(0, kMaxNameBytes);
}

}  // namespace sluice::telemetry
