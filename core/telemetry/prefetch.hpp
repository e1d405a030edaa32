#pragma once

#include <cstddef>

namespace sluice::telemetry {

/// Asks for memory that is about to be written. Telemetry's cost is mostly that of waiting for
/// memory, and lines that are asked for together arrive together.
inline void prefetch(const void* start, std::size_t bytes) {
  constexpr std::size_t kLine = 64;
  for (std::size_t at = 0; at < bytes; at += kLine) {
    __builtin_prefetch(static_cast<const char*>(start) + at, 1);
  }
}

}  // namespace sluice::telemetry
