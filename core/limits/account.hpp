#pragma once

#include "limits/calendar.hpp"
#include "limits/sliding_counter.hpp"
#include "limits/sliding_log.hpp"
#include "limits/token_bucket.hpp"

namespace sluice {

/// Slots and tokens in flight: only their holders give them back, so no wait can be stated.
struct Held {
  static void advance(Tally& /*tally*/, Time /*now*/) {}
  static std::int64_t inUse(const Tally& tally) { return tally.used; }
  static Duration waitFor(const Tally& /*tally*/, std::int64_t /*room*/, Time /*now*/) {
    return {};
  }
  static void take(Tally& tally, std::int64_t amount, Time /*now*/) { tally.used += amount; }
  static void refund(Tally& tally, std::int64_t amount, Time /*takenAt*/) { tally.used -= amount; }
};

/// One subject's balance under one limit, whatever the algorithm. Advance it before anything else.
/// Its quota must outlive it and never change.
class Account {
  template <class Visitor>
  auto visit(Visitor visitor) const {
    switch (tally_.quota->algorithm) {
      case Algorithm::TokenBucket: return visitor(TokenBucket{});
      case Algorithm::SlidingLog: return visitor(SlidingLog{});
      case Algorithm::SlidingCounter: return visitor(SlidingCounter{});
      case Algorithm::Calendar: return visitor(Calendar{});
      case Algorithm::Held: break;
    }
    return visitor(Held{});
  }

public:
  explicit Account(const Quota& quota) : tally_{.quota = &quota} {}

  const Quota& quota() const { return *tally_.quota; }

  /// Of the last charge or refund.
  Time changedAt() const { return changedAt_; }

  void advance(Time now) {
    visit([&](auto algorithm) { algorithm.advance(tally_, std::max(now, tally_.at)); });
  }

  std::int64_t inUse() const {
    return visit([&](auto algorithm) { return algorithm.inUse(tally_); });
  }

  /// Negative in debt.
  std::int64_t available() const { return quota().size - inUse(); }

  /// How long until `need` is available, if nothing else is taken.
  Duration waitFor(std::int64_t need, Time now) const {
    const std::int64_t room = quota().size - need;
    if (room < 0) return kLongestWait;
    if (inUse() <= room) return {};
    return visit([&](auto algorithm) { return algorithm.waitFor(tally_, room, now); });
  }

  /// Into debt if it must. A rate's debt stops growing where sums would stop being exact.
  void take(std::int64_t amount, Time now) {
    if (quota().algorithm != Algorithm::Held) {
      amount = std::min(amount, 2 * kMaxAmount - tally_.used);
    }
    if (amount <= 0) return;
    if (inUse() == 0) tally_.refundableFrom = now;
    visit([&](auto algorithm) { algorithm.take(tally_, amount, now); });
    changedAt_ = tally_.at = std::max(now, tally_.at);
  }

  /// Of a rate, it lapses if the account has been whole since `takenAt`, or that period is over.
  void refund(std::int64_t amount, Time takenAt, Time now) {
    if (takenAt < tally_.refundableFrom && quota().algorithm != Algorithm::Held) return;
    visit([&](auto algorithm) { algorithm.refund(tally_, amount, takenAt); });
    changedAt_ = tally_.at = std::max(now, tally_.at);
  }

  /// Runs under the present quota until `when`, and from then under `next`, keeping what was used.
  void change(const Quota& next, Time when) {
    when = std::max(when, tally_.at);
    advance(when);
    const bool sameCount =
        next.algorithm == quota().algorithm &&
        (next.period == quota().period || next.algorithm == Algorithm::SlidingLog);
    if (sameCount) {
      tally_.quota = &next;
      return;
    }
    const std::int64_t carried = inUse();
    const Time refundableFrom = tally_.refundableFrom;
    tally_ = Tally{.quota = &next};
    advance(when);
    take(carried, when);
    tally_.refundableFrom = refundableFrom;
  }

private:
  Tally tally_;
  Time changedAt_{};
};

}  // namespace sluice
