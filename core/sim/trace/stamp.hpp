#pragma once

#include <optional>
#include <string_view>

#include "base/time.hpp"

namespace sluice::sim {

/// A date with a time of day, or a time alone. `01/02/2024` can be read two ways and `13/02/2024`
/// one; a spelling that leaves no doubt has the same instant in both.
struct Stamp {
  std::optional<Time> dayFirst;
  std::optional<Time> monthFirst;
  bool hasSeconds = false;
};
/// Throws an Error that names the value and the fix.
Stamp parseStamp(std::string_view cell);

}  // namespace sluice::sim
