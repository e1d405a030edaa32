#pragma once

#include <deque>

#include "base/scheduler.hpp"
#include "limits/memory_ledger.hpp"

namespace sluice::test {

/// A memory ledger whose answers take time to come back, as a remote store's do.
class DelayingLedger final : public Ledger {
public:
  DelayingLedger(Scheduler& clock, Duration delay) : clock_(clock), delay_(delay) {}

  void reserve(Reservation& reservation, Time now) override {
    Reservation answer = reservation;
    inner_.reserve(answer, now);
    inner_.nextAnswer();
    clock_.after(delay_, [this, &reservation, answer] {
      reservation = answer;
      answers_.push_back(&reservation);
      onAnswers();
    });
  }

  Reservation* nextAnswer() override {
    if (answers_.empty()) return nullptr;
    Reservation* answer = answers_.front();
    answers_.pop_front();
    return answer;
  }

  void extend(Reservation& reservation, Time now) override { inner_.extend(reservation, now); }
  void settle(Reservation& reservation, Time now) override { inner_.settle(reservation, now); }
  bool close(const Book& book, Time now) override { return inner_.close(book, now); }

  BookLevel level(const Book& book, std::int64_t typicalNeed, Time now) override {
    return inner_.level(book, typicalNeed, now);
  }
  std::vector<Balance> balances(const Book& book, Time since, Time now) override {
    return inner_.balances(book, since, now);
  }
  void restore(const Book& book, const Balance& balance, Time now) override {
    inner_.restore(book, balance, now);
  }

private:
  Scheduler& clock_;
  Duration delay_;
  MemoryLedger inner_;
  std::deque<Reservation*> answers_;
};

}  // namespace sluice::test
