#pragma once

#include <set>
#include <span>

#include <boost/unordered/unordered_flat_set.hpp>

#include "limits/memory_ledger.hpp"
#include "redis/ledger/mirror.hpp"

namespace sluice::redis {

/// What this replica's open requests hold.
using Holdings = boost::unordered_flat_map<AccountName, std::int64_t>;

/// One replica's part of the limits while the store is away. It starts from the last known balances
/// and charges everything once for each replica, which gives it an exact share of what is left and
/// of every refill, under any algorithm. Times are on the store's clock.
class Fallback {
public:
  /// What the other replicas held counts for `lease` more. Change `holdings` only after the call
  /// here that tells of the change.
  Fallback(Mirror& mirror, const Holdings& holdings, std::int64_t replicas, Duration lease,
           Time now);

  /// As Ledger::reserve, with `folios` for the lines not yet taken. A whole share admits whatever
  /// fits the whole limit. With `admitsAll` every line fits.
  void reserve(Reservation& reservation, std::span<Folio* const> folios, bool admitsAll, Time now);

  void charge(Folio& folio, Subject subject, std::int64_t amount, Time now);

  /// Gives back some of a line. False if the store must hear of it too.
  bool refund(Folio& folio, const Line& line, std::int64_t amount, Time now);

  /// What has been spent of rates since the last report, and has not come back by itself.
  std::vector<Balance> unreported(const Folio& folio, Time now);
  std::vector<Posting> report(Time now);

  /// As it would be if every replica did as this one does.
  BookLevel level(Folio& folio, std::int64_t typicalNeed, Time now);

  /// A line taken here has the negative of its instant in `takenAt`.
  static Time instantOf(const Line& line) {
    return Time(std::chrono::abs(line.takenAt.time_since_epoch()));
  }

private:
  std::int64_t scaled(std::int64_t amount) const;
  void seed(Folio& folio, Subject subject, Time now);
  void noteSpending(const Folio& folio, Subject subject, std::int64_t amount, Time now);

  Mirror& mirror_;
  const Holdings& holdings_;
  std::int64_t replicas_;
  Time since_;
  Time othersHoldUntil_;
  MemoryLedger shares_;
  boost::unordered_flat_set<AccountName> seeded_;
  Reservation heldByOthers_;
  std::unique_ptr<MemoryLedger> spent_;  ///< the same charges on empty books
  std::set<const Folio*> spentIn_;
  Time spentSince_;
};

}  // namespace sluice::redis
