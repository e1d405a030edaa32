#pragma once

#include "limits/tally.hpp"

namespace sluice {

/// `size` at once, refilled evenly at `amount` a period. `extra` is the part of the next token that
/// has dripped in, in 1/period tokens, so no rounding builds up however often it is advanced.
struct TokenBucket {
  static void advance(Tally& tally, Time now) {
    if (tally.used > 0) {
      const std::int64_t period = tally.quota->period.count();
      const Wide dripped = Wide{(now - tally.at).count()} * tally.quota->amount + tally.extra;
      if (dripped >= Wide{tally.used} * period) {
        tally.used = tally.extra = 0;
      } else {
        const auto whole = static_cast<std::int64_t>(dripped / period);
        tally.used -= whole;
        tally.extra = static_cast<std::int64_t>(dripped - Wide{whole} * period);
      }
    }
    tally.at = now;
  }

  static std::int64_t inUse(const Tally& tally) { return tally.used; }

  static Duration waitFor(const Tally& tally, std::int64_t room, Time /*now*/) {
    const Quota& quota = *tally.quota;
    if (quota.amount == 0) return kLongestWait;
    const Wide missing = Wide{tally.used - room} * quota.period.count() - tally.extra;
    return Duration(static_cast<std::int64_t>(
        std::min<Wide>(divideUp(missing, quota.amount), kLongestWait.count())));
  }

  static void take(Tally& tally, std::int64_t amount, Time /*now*/) { tally.used += amount; }

  static void refund(Tally& tally, std::int64_t amount, Time /*takenAt*/) {
    tally.used -= amount;
    if (tally.used <= 0) tally.used = tally.extra = 0;
  }
};

}  // namespace sluice
