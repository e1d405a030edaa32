#pragma once

#include "control/store.hpp"

namespace sluice::redis {

/// Tells a revision from another of the same number.
std::string digestOf(const control::Revision& revision);

/// A policy, and how it came to be.
struct History {
  control::State state;
  std::vector<control::Revision> revisions;  ///< the oldest first

  std::span<const control::Revision> after(std::int64_t number) const;

  /// Empty if it has no such revision.
  std::string digestOf(std::int64_t number) const;

  /// Adds a revision with what `other` has edited since `fork`, unless that changes nothing and
  /// `evenIfEmpty` is false. Edits that would make the policy invalid are left out; a key that
  /// either side has revoked never is.
  void absorb(const History& other, std::int64_t fork, bool evenIfEmpty, Time now);
};

/// The last revision that both have, or 0.
std::int64_t forkOf(const History& a, const History& b);

}  // namespace sluice::redis
