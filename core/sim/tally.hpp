#pragma once

#include <map>

#include "admission/decision.hpp"
#include "telemetry/histogram.hpp"

namespace sluice::sim {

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
  Duration longestWait{};
  std::array<std::int64_t, kCountOf<Reason>> byReason{};
  ByName<std::int64_t> byLimit;
  telemetry::Histogram wait;  ///< of the admitted
  /// These two count from an attempt's sending. A client that gave up counts as far as it waited.
  telemetry::Histogram firstToken;
  telemetry::Histogram answer;

  void note(const Decision& decision);
  std::optional<Duration> waitQuantile(double share) const;
  Tally& operator+=(const Tally& other);
};

}  // namespace sluice::sim
