#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "base/time.hpp"

namespace sluice::storage {

/// Hours are kept for 8 days, days for 400, and months for good. All are UTC.
enum class Grain : std::uint8_t { Hour, Day, Month };
constexpr std::array<std::string_view, 3> namesOf(Grain) {
  return {"hour", "day", "month"};
}

struct UsageQuery {
  Grain by = Grain::Day;
  std::optional<Time> from;  ///< the stretch that holds it is included; left out: all that is kept
  std::optional<Time> to;    ///< stretches that start before it are included
  std::string tenant;        ///< empty: all
  bool perModel = false;
};

}  // namespace sluice::storage
