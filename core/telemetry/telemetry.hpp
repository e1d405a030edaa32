#pragma once

#include <functional>
#include <memory>

#include "admission/engine.hpp"
#include "telemetry/arrivals.hpp"
#include "telemetry/detail.hpp"
#include "telemetry/filter.hpp"
#include "telemetry/metrics.hpp"
#include "telemetry/series.hpp"
#include "telemetry/usage.hpp"

namespace sluice::telemetry {

/// The rest of an answer's work. It owns what it reads, so any thread may run it, at any time.
template <class T>
using Deferred = std::function<T()>;

/// Watches one Engine, and belongs to that Engine's thread. It reads no clock.
class Telemetry final : public Observer {
public:
  explicit Telemetry(Time start);
  ~Telemetry();

  void onDecision(const Decision& decision) override;
  void onSettlement(const Decision& decision, const Settlement& settlement) override;

  /// Call it for the first policy too.
  void onPolicy(std::int64_t revision, Time now);

  /// Closes a second. Call it at `nextTick`, or as soon after as can be.
  void tick(const EngineStatus& status, Time now);
  Time nextTick() const;

  /// All of it but `gateway`.
  Snapshot snapshot(const EngineStatus& status, Time now) const;

  /// Of all traffic if `tenant` is empty.
  Series series(std::string_view tenant, Range range) const;

  /// Null if the policy has no such tenant.
  Deferred<TenantDetail> detail(const EngineStatus& status, std::string_view tenant,
                                Time now) const;

  /// The newest `count` that match, newest first.
  Deferred<std::vector<DecisionRecord>> decisions(const DecisionFilter& filter, std::size_t count,
                                                  Time now) const;

  /// The last `span`, as far as the record reaches. Left out, it is 15 minutes, or as long as it
  /// takes to hold a few thousand requests.
  Deferred<ArrivalWindow> arrivals(Time now, std::optional<Duration> span = {}) const;

  /// Of the tenants that have had traffic, by name.
  std::vector<TenantTotals> totals() const;

  /// What was used since the last call, by the hour of its settling. Rows are to be added up.
  std::vector<UsageRow> takeUsage();

  /// Is given each request as it ends: refused, abandoned or settled.
  std::function<void(const Evidence&)> onFinished;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sluice::telemetry
