#pragma once

#include <memory>

#include "limits/memory_ledger.hpp"
#include "net/loop.hpp"
#include "redis/target.hpp"

namespace sluice::redis {

class BlockingClient;

struct LedgerOptions {
  OnFailure onFailure = OnFailure::Local;
  Duration lease = 10s;
  Duration timeout = 200ms;
  /// How many there were when this replica last ran, or 0 if it is new to the store. One that is
  /// not new leaves it to the store whether saved balances still hold.
  std::int64_t replicas = 0;
  std::size_t maxSubjects = MemoryLedger::kMaxSubjects;
  /// For comparing ledgers: a batch runs at the latest time passed in, and none is sent unasked.
  bool onCallersClock = false;
};

struct Outage {
  Time since{};  ///< on the loop's clock
  std::string cause;
};

/// The ledger that a fleet shares. It lives on the Engine's loop and never blocks it. Whatever is
/// asked while one batch is with the store goes in the next. `level` and `balances` tell what was
/// last learned, which in a small deployment is at most half a second old.
class RedisLedger final : public Ledger {
public:
  RedisLedger(net::Loop& loop, const Target& target, const LedgerOptions& options);
  ~RedisLedger() override;

  void reserve(Reservation& reservation, Time now) override;
  Reservation* nextAnswer() override;
  void extend(Reservation& reservation, Time now) override;
  void settle(Reservation& reservation, Time now) override;
  BookLevel level(const Book& book, std::int64_t typicalNeed, Time now) override;
  std::vector<Balance> balances(const Book& book, Time since, Time now) override;
  void restore(const Book& book, const Balance& balance, Time now) override;
  bool close(const Book& book, Time now) override;
  std::optional<Duration> pollInterval() const override { return 20ms; }

  const std::optional<Outage>& outage() const;

  /// Whether it decides with the store, and that has heard of everything.
  bool isCaughtUp() const;

  /// Once the loop has stopped for good: tells the store what it has not heard, and gives up this
  /// replica's slots and share. Throws a StoreError.
  void leave(BlockingClient& client);

  /// Called on the loop when an outage begins or ends.
  std::function<void()> onOutage;

private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace sluice::redis
