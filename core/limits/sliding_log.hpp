#pragma once

#include "limits/tally.hpp"

namespace sluice {

/// At most `amount` in any period: each charge comes back one period after it was made.
struct SlidingLog {
  /// Past this many entries, instants are rounded up to this fraction of the period. That bounds
  /// the log at twice the number, and errs only towards holding a charge a little longer.
  static constexpr std::int64_t kExactEntries = 4096;

  static void advance(Tally& tally, Time now) {
    tally.at = now;
    if (!tally.log) return;
    auto& log = *tally.log;
    for (; !log.empty() && log.front().at + tally.quota->period <= now; log.pop_front()) {
      tally.used -= log.front().amount;
      tally.refundableFrom = std::max(tally.refundableFrom, log.front().at + 1us);
    }
  }

  static std::int64_t inUse(const Tally& tally) { return tally.used; }

  static Duration waitFor(const Tally& tally, std::int64_t room, Time now) {
    // `refund` leaves no empty entry last, so the newest is the one that makes it whole.
    auto entry = room == 0 ? tally.log->end() - 1 : tally.log->begin();
    if (room > 0) {
      for (std::int64_t left = tally.used - entry->amount; left > room; left -= entry->amount) {
        ++entry;
      }
    }
    return entry->at + tally.quota->period - now;
  }

  static void take(Tally& tally, std::int64_t amount, Time now) {
    if (!tally.log) tally.log = std::make_unique<boost::circular_buffer<LogEntry>>(2);
    auto& log = *tally.log;
    tally.used += amount;
    if (std::ssize(log) >= kExactEntries) {
      const Duration step = tally.quota->period / kExactEntries + 1us;
      now += (step - now.time_since_epoch() % step) % step;
    }
    if (!log.empty() && log.back().at >= now) {
      log.back().amount += amount;
      return;
    }
    if (log.full()) log.set_capacity(log.capacity() * 2);
    log.push_back({now, amount});
  }

  static void refund(Tally& tally, std::int64_t amount, Time takenAt) {
    if (!tally.log) return;
    auto& log = *tally.log;
    const auto entry = std::partition_point(log.begin(), log.end(),
                                            [&](const LogEntry& e) { return e.at < takenAt; });
    if (entry == log.end()) return;
    amount = std::min(amount, entry->amount);
    entry->amount -= amount;
    tally.used -= amount;
    while (!log.empty() && log.back().amount == 0) log.pop_back();
  }
};

}  // namespace sluice
