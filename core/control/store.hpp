#pragma once

#include <optional>
#include <span>

#include "control/revision.hpp"
#include "control/state.hpp"

namespace sluice::control {

/// Where the policy and its revisions are kept. Calls block, and throw an Error naming the cause.
class Store {
public:
  virtual ~Store() = default;

  /// The state, if its revision is later than `known`. Cheap when it is not.
  virtual std::optional<State> loadIfNewer(std::int64_t known) = 0;

  /// If the stored revision is `expected` (0 for an empty store), replaces the state and adds the
  /// revisions, atomically and durably. False if another writer came first. An edit brings one
  /// revision; a copy from another store brings many.
  virtual bool commit(std::int64_t expected, const State& state,
                      std::span<const Revision> revisions) = 0;

  /// Up to `limit` revisions numbered `upTo` or lower, the newest first.
  virtual std::vector<Revision> revisions(std::int64_t upTo, std::size_t limit) = 0;

  /// Whether other gateways, with config files of their own, write here too.
  virtual bool shared() const { return false; }
};

}  // namespace sluice::control
