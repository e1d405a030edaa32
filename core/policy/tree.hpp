#pragma once

// A file or a policy as JSON, and merge patches on it.

#include <boost/json/value.hpp>

#include "policy/path.hpp"

namespace sluice {

using Tree = boost::json::object;

/// Null if nothing is there.
const boost::json::value* valueAt(const Tree& tree, const Path& path);

/// Empty if no table is there.
const Tree& tableAt(const Tree& tree, const Path& path);

/// The merge patch that sets one place to `value`, or removes it if that is null.
Tree patchAt(const Path& path, boost::json::value value);

/// RFC 7396. Members keep their order.
Tree mergePatch(const Tree& tree, const Tree& patch);

/// The smallest merge patch that turns `from` into `to`. Numbers compare by value: 2 is 2.0.
Tree diff(const Tree& from, const Tree& to);

}  // namespace sluice
