#pragma once

#include <memory>

#include "limits/ledger.hpp"

namespace sluice {

/// The ledger of a single gateway, and of the simulator.
class MemoryLedger final : public Ledger {
public:
  static constexpr std::size_t kMaxSubjects = 1'500'000;

  /// `maxSubjects` bounds the keys, users or addresses that one limit of one tenant tracks.
  explicit MemoryLedger(std::size_t maxSubjects = kMaxSubjects);
  ~MemoryLedger() override;

  void reserve(Reservation& reservation, Time now) override;
  Reservation* nextAnswer() override;
  void extend(Reservation& reservation, Time now) override;
  void settle(Reservation& reservation, Time now) override;
  BookLevel level(const Book& book, std::int64_t typicalNeed, Time now) override;
  std::vector<Balance> balances(const Book& book, Time since, Time now) override;
  void restore(const Book& book, const Balance& balance, Time now) override;
  bool close(const Book& book, Time now) override;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sluice
