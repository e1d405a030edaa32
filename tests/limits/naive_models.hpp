#pragma once

// Each algorithm as its definition reads, with no care for speed, to check the real ones against.

#include <ctime>
#include <vector>

#include "limits/tally.hpp"

namespace sluice::test {

/// Keeps every charge, and works each answer out from the whole history.
class NaiveAccount {
public:
  explicit NaiveAccount(const Quota& quota) : quota_(quota) {}

  std::int64_t available(Time now) const {
    Wide scaled = 0;  // in 1/period tokens
    const std::int64_t period = quota_.period.count();
    if (quota_.algorithm == Algorithm::TokenBucket) {
      scaled = replay(now).missing;
    } else {
      for (const Event& charge : netCharges())
        scaled += Wide{charge.amount} * weight(charge.at, now);
    }
    return quota_.size - static_cast<std::int64_t>((scaled + period - 1) / period);
  }

  /// Returns the charge's number.
  std::size_t take(std::int64_t amount, Time now) {
    events_.push_back({now, amount, events_.size()});
    return events_.size() - 1;
  }

  void refund(std::size_t charge, std::int64_t amount, Time now) {
    events_.push_back({now, -amount, charge});
  }

private:
  struct Event {
    Time at;
    std::int64_t amount;
    std::size_t charge;
  };
  struct Bucket {
    Wide missing = 0;
    Time refilledAt{};  ///< the last charge that found it full
  };

  Bucket replay(Time now) const {
    Bucket bucket;
    Time last{};
    const auto drip = [&](Time until) {
      bucket.missing =
          std::max<Wide>(0, bucket.missing - Wide{(until - last).count()} * quota_.amount);
      last = until;
    };
    for (const Event& event : events_) {
      drip(event.at);
      if (event.amount > 0 && bucket.missing == 0) bucket.refilledAt = event.at;
      if (events_[event.charge].at < bucket.refilledAt) continue;
      bucket.missing += Wide{event.amount} * quota_.period.count();
      bucket.missing = std::max<Wide>(0, bucket.missing);
    }
    drip(now);
    return bucket;
  }

  /// A refund dated as the charge that it corrects.
  std::vector<Event> netCharges() const {
    std::vector<Event> net = events_;
    for (Event& event : net) event.at = events_[event.charge].at;
    return net;
  }

  std::int64_t periodNumber(Time time) const {
    if (quota_.algorithm != Algorithm::Calendar || quota_.period != kMonth) {
      return time.time_since_epoch() / quota_.period;
    }
    const std::time_t seconds = time.time_since_epoch() / 1s;
    std::tm parts{};
    gmtime_r(&seconds, &parts);
    return std::int64_t{parts.tm_year} * 12 + parts.tm_mon;
  }

  /// How much of a charge still counts, out of the period's length.
  std::int64_t weight(Time charged, Time now) const {
    const Duration period = quota_.period;
    if (quota_.algorithm == Algorithm::SlidingLog)
      return now - charged < period ? period.count() : 0;
    const std::int64_t age = periodNumber(now) - periodNumber(charged);
    if (age == 0) return period.count();
    if (age > 1 || quota_.algorithm == Algorithm::Calendar) return 0;
    return (period - now.time_since_epoch() % period).count();
  }

  Quota quota_;
  std::vector<Event> events_;
};

}  // namespace sluice::test
