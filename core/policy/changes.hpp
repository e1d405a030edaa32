#pragma once

// The difference between two policies, for a person to read.

#include <optional>
#include <string>
#include <vector>

#include "policy/tree.hpp"

namespace sluice {

/// One value that was added, changed or removed.
struct Change {
  Path path;
  std::optional<std::string> before;  ///< as TOML spells it
  std::optional<std::string> after;

  bool operator==(const Change&) const = default;
};

/// Takes two whole trees, or a change's inverse patch and its patch.
std::vector<Change> changesBetween(const Tree& before, const Tree& after);

/// `+ tenants.a.weight = 3`, `- tenants.a.weight = 3` or `~ tenants.a.weight: 1 -> 3`.
std::string describe(const Change& change);

}  // namespace sluice
