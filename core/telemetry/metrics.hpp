#pragma once

#include "admission/decision.hpp"
#include "telemetry/snapshot.hpp"

namespace sluice::telemetry {

using PerReason = std::array<std::int64_t, kCountOf<Reason>>;

/// The upper edges of the buckets of `sluice_wait_seconds`.
inline constexpr std::array<Duration, 10> kWaitEdges = {10ms, 100ms, 500ms, 1s,  2s,
                                                        4s,   8s,    30s,   60s, 300s};

struct LimitTotals {
  std::string limit;
  std::int64_t refused = 0;
  std::int64_t shadowRefused = 0;
};

/// A tenant's counts since the start.
struct TenantTotals {
  std::string tenant;
  Counters counters;
  PerReason refusals{};
  std::vector<LimitTotals> limits;
  std::array<std::int64_t, kWaitEdges.size()> waits{};  ///< up to each edge, from the one before
  Duration waitSum{};
};

/// In Prometheus's text format. Every label is a name from the policy or the settings, never a
/// client's text.
std::string renderMetrics(const Snapshot& snapshot, const std::vector<TenantTotals>& totals);

}  // namespace sluice::telemetry
