#pragma once

// A file or a policy as JSON, and the changes between two of them.

#include <optional>
#include <string>
#include <vector>

#include <boost/json/value.hpp>

#include "policy/problem.hpp"

namespace sluice {

using Tree = boost::json::object;

/// Null if nothing is there.
const boost::json::value* valueAt(const Tree& tree, const Path& path);

/// The merge patch that sets one place to `value`, or removes it if that is null.
Tree patchAt(const Path& path, boost::json::value value);

/// RFC 7396. Members keep their order.
Tree mergePatch(const Tree& tree, const Tree& patch);

/// The smallest merge patch that turns `from` into `to`. Numbers compare by value: 2 is 2.0.
Tree diff(const Tree& from, const Tree& to);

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

struct Rebased {
  Tree tree;
  std::vector<Path> conflicts;  ///< changed on both sides; `tree` has `to`'s version of these
};

/// Makes in the policy `onto` the change that led from `from` to `to`, and keeps its other edits.
Rebased rebase(const Tree& from, const Tree& to, const Tree& onto);

}  // namespace sluice
