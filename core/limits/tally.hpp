#pragma once

// The state that the algorithms work on. Each algorithm is a set of static functions over a Tally
// that has been advanced to `now`:
//
//   advance(now)            lets time pass
//   inUse()                 how much of the quota's size is missing
//   waitFor(room, now)      how long until inUse() <= room, which it is not yet
//   take(amount, now)
//   refund(amount, takenAt)

#include <algorithm>
#include <memory>

#include <boost/circular_buffer.hpp>

#include "policy/limit.hpp"

namespace sluice {

/// Holds an amount times a period.
__extension__ using Wide = __int128;

/// The wait for what never comes back.
inline constexpr Duration kLongestWait = std::chrono::days(3650);

constexpr Wide divideUp(Wide dividend, Wide divisor) {
  return (dividend + divisor - 1) / divisor;
}

struct LogEntry {
  Time at;
  std::int64_t amount;
};

struct Tally {
  const Quota* quota = nullptr;  ///< the one that these figures are counted under
  std::int64_t used = 0;
  std::int64_t extra = 0;  ///< each algorithm says what it keeps here
  Time at{};               ///< the instant that the figures hold for
  Time refundableFrom{};   ///< what was taken before this has come back by itself
  std::unique_ptr<boost::circular_buffer<LogEntry>> log;
};

}  // namespace sluice
