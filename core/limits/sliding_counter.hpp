#pragma once

#include "limits/tally.hpp"

namespace sluice {

/// This window's count (`used`) plus the previous one's (`extra`), weighted by how much of that one
/// still lies within a period of now. Windows are aligned to the epoch.
struct SlidingCounter {
  static void advance(Tally& tally, Time now) {
    const std::int64_t passed = windowOf(tally, now) - windowOf(tally, tally.at);
    if (passed > 0) {
      tally.extra = passed == 1 ? tally.used : 0;
      tally.used = 0;
    }
    tally.at = now;
  }

  static std::int64_t inUse(const Tally& tally) {
    const Wide weighted = Wide{tally.extra} * restOfWindow(tally).count();
    return tally.used + static_cast<std::int64_t>(divideUp(weighted, tally.quota->period.count()));
  }

  static Duration waitFor(const Tally& tally, std::int64_t room, Time /*now*/) {
    const Duration period = tally.quota->period;
    // How long before a window's end a fading `count` weighs no more than `allowed`.
    const auto lead = [&](std::int64_t count, std::int64_t allowed) {
      return Duration(static_cast<std::int64_t>(Wide{allowed} * period.count() / count));
    };
    if (tally.used <= room) return restOfWindow(tally) - lead(tally.extra, room - tally.used);
    return restOfWindow(tally) + period - lead(tally.used, room);
  }

  static void take(Tally& tally, std::int64_t amount, Time /*now*/) { tally.used += amount; }

  static void refund(Tally& tally, std::int64_t amount, Time takenAt) {
    const std::int64_t age = windowOf(tally, tally.at) - windowOf(tally, takenAt);
    if (age > 1) return;
    std::int64_t& count = age == 1 ? tally.extra : tally.used;
    count -= std::min(count, amount);
  }

private:
  static std::int64_t windowOf(const Tally& tally, Time time) {
    return time.time_since_epoch() / tally.quota->period;
  }

  static Duration restOfWindow(const Tally& tally) {
    return tally.quota->period - tally.at.time_since_epoch() % tally.quota->period;
  }
};

}  // namespace sluice
