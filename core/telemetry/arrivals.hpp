#pragma once

// Recent traffic, for replay under another policy. Sizes, times and ids only.

#include <vector>

#include "admission/engine.hpp"

namespace sluice::telemetry {

/// A request, and what really came of it.
struct Arrival {
  Time at{};
  Request request;
  Verdict verdict = Verdict::Queued;  ///< Queued: it is waiting still
  Reason reason = Reason::None;
  Duration waited{};                     ///< until its verdict
  std::optional<Settlement> settlement;  ///< once an admitted request is over
};

struct ArrivalWindow {
  Time from{};
  Time to{};
  /// In order of arrival. Those before `from` were still open at that instant: they hold slots and
  /// places in the queue, and are no part of the window's demand.
  std::vector<Arrival> arrivals;
  /// What each subject had used of each rate when a request in the window first met it. Each is
  /// to be restored at its own `at`, before the arrivals of that instant.
  std::vector<BookBalances> balances;
};

}  // namespace sluice::telemetry
