#pragma once

#include <vector>

#include "policy/tree.hpp"

namespace sluice {

struct Rebased {
  Tree tree;
  std::vector<Path> conflicts;  ///< changed on both sides; `tree` has `to`'s version of these
};

/// Makes in the policy `onto` the change that led from `from` to `to`, and keeps its other edits.
Rebased rebase(const Tree& from, const Tree& to, const Tree& onto);

}  // namespace sluice
