#pragma once

#include <algorithm>
#include <map>

#include "admission/decision.hpp"
#include "telemetry/histogram.hpp"

namespace sluice::sim {

/// Times whose quantiles are good to a few percent, and never past the longest.
class Timings {
public:
  void add(Duration time) {
    histogram_.add(time);
    longest_ = std::max(longest_, time);
  }

  std::optional<Duration> quantile(double share) const;
  Timings& operator+=(const Timings& other);

private:
  telemetry::Histogram histogram_;
  Duration longest_{};
};

/// What came of some traffic in a stretch of time, as its clients saw it. Tallies add up.
struct Tally {
  std::int64_t offered = 0;  ///< attempts, of which `retries` were not the first
  std::int64_t retries = 0;
  std::int64_t admitted = 0;
  std::int64_t refused = 0;
  std::int64_t abandoned = 0;  ///< in the queue
  std::int64_t queued = 0;     ///< waited, whatever came of it
  std::int64_t refusedAtOnce = 0;
  std::int64_t answered = 0;
  std::int64_t unanswered = 0;  ///< calls whose last attempt got no whole answer
  std::int64_t inputTokens = 0;
  std::int64_t outputTokens = 0;
  std::int64_t nanoUsd = 0;
  double slotSeconds = 0;
  Duration longestWait{};  ///< of the refused too
  std::array<std::int64_t, kCountOf<Reason>> byReason{};
  ByName<std::int64_t> byLimit;
  Timings wait;  ///< of the admitted
  /// These two count from an attempt's sending. A client that gave up counts as far as it waited.
  Timings firstToken;
  Timings answer;

  void note(const Decision& decision);
  Tally& operator+=(const Tally& other);
};

}  // namespace sluice::sim
