#pragma once

#include <string>

#include <boost/describe/class.hpp>

#include "policy/changes.hpp"
#include "policy/tree.hpp"

namespace sluice::control {

/// One change to the policy. Numbers count up from 1.
struct Revision {
  std::int64_t number = 0;
  Time time{};
  std::string actor;
  std::string note;
  Tree patch;               ///< the merge patch that it applied
  Tree inverse;             ///< the one that leads back
  std::int64_t undoes = 0;  ///< the revision that it took back, if any

  std::vector<Change> changes() const { return changesBetween(inverse, patch); }

  /// Whether it set or removed anything at or below `path`.
  bool touches(const Path& path) const;

  bool operator==(const Revision&) const = default;
};
BOOST_DESCRIBE_STRUCT(Revision, (), (number, time, actor, note, patch, inverse, undoes))

}  // namespace sluice::control
