#pragma once

#include <list>

#include "admission/queue/gates.hpp"

namespace sluice {

struct UserShare : Share {
  std::int64_t running = 0;  ///< dispatched on a guess that is still to be corrected
};

/// One tenant at one priority.
struct TenantShare : Share,
                     PlaceHook<struct AmongGrown>,
                     boost::intrusive::set_base_hook<AutoUnlink> {
  double load() const { return static_cast<double>(queued) / weight; }
  bool operator<(const TenantShare& other) const { return rankedLoad < other.rankedLoad; }

  double rankedLoad = 0;  ///< when it was last ranked
  Claimant claimant;
  std::int64_t running = 0;
  Unit scarce = Unit::Concurrency;  ///< what its users share
  Circle users;
  boost::unordered_flat_map<Subject, std::unique_ptr<UserShare>> byUser;
  PlaceList<InTenant> byArrival;
};

/// The order in which waiting requests go.
///
///   pool    the gates that everyone shares; each has its own order for each priority
///   group   a tenant, with its own gates
///   flow    a user, with the gates of its user, key and address; first come, first served
///
/// A closed gate takes out a whole pool, group or flow, so finding the next request takes time in
/// the logarithm of the number waiting, however many of them are stuck.
class FairQueue {
public:
  FairQueue();
  ~FairQueue();

  /// The request's `stops` are set.
  void add(Flight& flight);
  void remove(Flight& flight);

  /// The request whose turn it is, of those with no closed gate, or null.
  Flight* next();

  /// Removes the request that `next` gave, and charges its shares on a guess.
  void dispatch(Flight& flight, const QueuePolicy& policy);

  /// Corrects that guess. It does nothing for a request that never waited.
  void settle(Flight& flight, const Settlement& settlement, const QueuePolicy& policy);

  /// The gate has opened.
  void unpark(Gate& gate);

  /// This limit made the request wait, so its unit is what is shared from now on.
  void noteScarce(const Flight& flight, const Gate& gate);

  /// The request that should give up its place to `newcomer` in a full queue, or null.
  Flight* victimFor(const Flight& newcomer);

  /// How many of its tenant's requests would go before `newcomer`, over the number waiting now.
  double partAheadOf(const Flight& newcomer) const;

  /// The longest waiting, or null.
  Flight* oldest(std::size_t lane) const;

  std::int64_t size() const { return size_; }
  const Circle& tenantsOf(std::size_t lane) const { return lanes_[lane].tenants; }

  /// Null if it has nothing queued or to correct.
  const TenantShare* find(const TenantState& tenant, std::size_t lane) const;

  /// Forgets the tenants that have nothing queued or to correct.
  void tidy();

  struct Pool;
  struct Group;

private:
  struct Lane {
    Circle tenants;
    double credit = 0;  ///< earned while higher priorities went first, towards `min_share`
    PlaceList<InLane> byArrival;
    // Only a full queue needs the ranking, so it is brought up to date only then.
    boost::intrusive::multiset<TenantShare, boost::intrusive::constant_time_size<false>> byLoad;
    boost::intrusive::list<TenantShare, boost::intrusive::base_hook<PlaceHook<AmongGrown>>,
                           boost::intrusive::constant_time_size<false>>
        grown;
    boost::unordered_flat_map<std::uint32_t, std::unique_ptr<TenantShare>> byTenant;
  };

  TenantShare& shareFor(const Flight& flight);
  Flow& flowFor(const Flight& flight);
  Flight* headOf(std::size_t lane);
  Guess guess(const Flight& flight, Unit unit) const;
  void account(const Flight& flight, double cost, const QueuePolicy& policy);
  static TenantShare& heaviestIn(Lane& lane);
  static void leaveShares(Flight& flight);

  PerPriority<Lane> lanes_;
  std::list<Pool> pools_;
  std::int64_t size_ = 0;
  Unit scarce_ = Unit::Concurrency;  ///< what tenants share

  // Costs are counted in typical requests, so that shares carry over when the scarce unit changes.
  std::array<RecentMean<1024>, kCountOf<Unit>> typical_;
  RecentMean<256> seconds_;
};

Claimant claimantOf(const Flight& flight);

}  // namespace sluice
