#pragma once

#include <functional>
#include <span>

#include "telemetry/histogram.hpp"
#include "telemetry/limit_meter.hpp"
#include "telemetry/metrics.hpp"

namespace sluice::telemetry {

/// What a stretch of time adds up to, for the last minute's figures.
struct Tally {
  Counters counters;
  PerReason refusals{};
  /// Of the completed requests that set their own output cap.
  std::int64_t capped = 0;
  std::int64_t cappedReserved = 0;
  std::int64_t cappedOutput = 0;
  /// Requests whose user is an address, and the same one as the request before.
  std::int64_t fromOneAddress = 0;
  Histogram waits;

  Tally& operator+=(const Tally& other);
  Tally& operator-=(const Tally& other);
};

/// The same, for a chart.
struct ChartSum {
  double seconds = 0;
  Counters counters;
  double slotSeconds = 0;
  PerPriority<double> queuedSeconds{};
  std::int64_t estimates = 0;
  Duration predicted{};
  Duration actual{};
  Histogram waits;

  ChartSum& operator+=(const ChartSum& other);
  Point sample() const;
};

/// What a queue can be short of.
enum class Scarce : std::uint8_t { Slots, Requests, Tokens };

/// The traffic of one tenant, or of all. Requests touch only the second that is under way, and
/// `tick` carries that into the rest.
class Meter {
public:
  /// Asks for the memory that a request is about to touch.
  void warm() const;

  /// A request has had to wait.
  void countQueued();

  /// A request's last decision. `waited` tells whether it was counted as queued.
  void countDecision(const Decision& decision, bool waited);
  void countSettlement(const Decision& decision, const Settlement& settlement);

  /// Made on first use, with an id from `nextId`.
  LimitMeter& limit(const Limit& limit, std::uint32_t& nextId);
  const LimitMeter* find(const Limit& limit) const;
  const std::vector<LimitMeter>& limits() const { return limits_; }

  /// `charted` are the limits whose levels are this meter's to follow.
  void tick(Time from, Time to, const PerPriority<LaneStatus>& lanes,
            std::span<const LimitStatus> charted);

  /// Drops the meters of limits that are gone.
  void keepOnly(const std::function<bool(const LimitMeter&)>& isInForce);

  /// These include the second that is under way.
  Counters lastMinute() const;
  Counters total() const;
  TenantTotals totals() const;
  PerReason refusalsInLastMinute() const;
  const Counters& thisSecond() const { return second_.counters; }

  /// These go up to the last tick.
  const Tally& minute() const { return minute_.sum(); }
  const History<ChartSum>& history() const { return history_; }

  /// A second, over the last few.
  double received(Priority priority, Scarce scarce) const;

  std::int64_t inFlight() const;

private:
  using PerScarce = std::array<double, 3>;

  // What requests touch comes first, up to the head of `second_.waits`.
  std::vector<LimitMeter> limits_;
  std::size_t nextLimit_ = 0;  ///< requests meet their limits in the same order each time
  PerPriority<std::int64_t> running_{};
  PerPriority<PerScarce> receivedNow_{};
  Duration waitSum_{};
  std::array<std::int64_t, kWaitEdges.size()> waitsByEdge_{};
  std::string lastAddress_;
  std::int64_t estimates_ = 0;
  Duration predicted_{};
  Duration actual_{};
  Tally second_;

  PerPriority<PerScarce> received_{};
  Counters total_;
  PerReason totalRefusals_{};
  LastMinute<Tally> minute_;
  History<ChartSum> history_;
};

}  // namespace sluice::telemetry
