#pragma once

#include <optional>

#include <boost/unordered/unordered_flat_map.hpp>

#include "policy/policy.hpp"

namespace sluice {

/// One tenant at one priority.
struct Claimant {
  std::uint32_t tenant = 0;
  std::size_t lane = 0;
  double weight = 1;
};

/// How fast a queueing limit lets requests through, and who has been getting that. Amounts are in
/// the limit's unit.
class GateMeter {
public:
  struct Backlog {
    std::int64_t requests = 0;
    std::int64_t amount = 0;
  };

  void onQueued(const Claimant& who, std::int64_t need, Time now);
  void onUnqueued(const Claimant& who, std::int64_t need);
  void onDispatched(const Claimant& who, std::int64_t need, Time now);
  void onSettled(std::int64_t need, std::int64_t used, Time now);

  /// Reserved by running requests.
  std::int64_t inUse() const { return inUse_; }

  Backlog backlogOf(const Claimant& who) const;

  /// The amount a second that can be dispatched while the limit binds, once that is known.
  std::optional<double> drain(const Quota& quota) const;

  /// The part of the drain that `who` can count on: its fair share, or what it has been getting
  /// because others leave it, whichever is more.
  double shareOf(const Claimant& who, const QueuePolicy& policy, Time now) const;

  /// Forgets those with nothing queued and no recent dispatch.
  void tidy();

private:
  struct Claim {
    Backlog backlog;
    double dispatched = 0;
    std::int64_t waitedIn = -2;  ///< the last epoch in which it queued
  };
  struct Lane {
    std::int64_t queued = 0;
    double dispatched = 0;
    double weightWaiting = 0;
    std::int64_t epoch = 0;
    double weightThisEpoch = 0;
    double weightLastEpoch = 0;
  };

  static std::uint64_t keyOf(const Claimant& who) {
    return std::uint64_t{who.tenant} * kCountOf<Priority> + who.lane;
  }
  void advance(Time now);

  // The sums decay. Rather than shrink them all, each new term is multiplied by a growing scale.
  double scale_ = 1;
  double settlements_ = 0;
  double released_ = 0;
  double used_ = 0;
  double busy_ = 0;  ///< amount times seconds
  double dispatched_ = 0;

  Time at_{};
  std::int64_t inUse_ = 0;
  PerPriority<Lane> lanes_;
  boost::unordered_flat_map<std::uint64_t, Claim> claims_;
};

}  // namespace sluice
