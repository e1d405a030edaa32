#pragma once

#include "limits/tally.hpp"

namespace sluice {

/// `amount` in each UTC month, or in each period counted from the epoch. `extra` is the end of the
/// period. Time alone leaves `at` be, so that it tells which balances need saving.
struct Calendar {
  static Time endOfPeriod(Duration period, Time now) {
    using namespace std::chrono;
    if (period != kMonth) return now - now.time_since_epoch() % period + period;
    const year_month_day today(floor<days>(now));
    return sys_days((today.year() / today.month() + months(1)) / 1);
  }

  static void advance(Tally& tally, Time now) {
    if (now < end(tally)) return;
    tally.used = 0;
    tally.extra = endOfPeriod(tally.quota->period, now).time_since_epoch().count();
  }

  static std::int64_t inUse(const Tally& tally) { return tally.used; }

  static Duration waitFor(const Tally& tally, std::int64_t /*room*/, Time now) {
    return end(tally) - now;
  }

  static void take(Tally& tally, std::int64_t amount, Time /*now*/) { tally.used += amount; }

  static void refund(Tally& tally, std::int64_t amount, Time /*takenAt*/) {
    tally.used -= std::min(tally.used, amount);
  }

private:
  static Time end(const Tally& tally) { return Time(Duration(tally.extra)); }
};

}  // namespace sluice
