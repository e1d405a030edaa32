#pragma once

#include "sim/report.hpp"
#include "sim/world.hpp"

namespace sluice::sim {

/// A fixed morning, so that calendar limits fall the same way in every run.
inline constexpr Time kSimulatedStart = std::chrono::sys_days(std::chrono::year(2027) / 3 / 1) + 9h;

/// A run on virtual time, as fast as it will go. `setup` must outlive it.
class Simulation {
public:
  Simulation(const Setup& setup, std::uint64_t seed, Duration warmUp = {},
             Time start = kSimulatedStart);

  /// In the scenario's time, which is negative during the warm-up.
  Duration position() const { return clock_.now() - origin_; }
  void runUntil(Duration position) { clock_.runUntil(origin_ + position); }

  /// Stops the traffic, and runs until every call is over.
  void finish();

  /// What has happened since the last call.
  Report takeReport();

  Scheduler& clock() { return clock_; }
  World& world() { return world_; }

private:
  Time origin_;
  VirtualScheduler clock_;
  Time reportedAt_;
  Sandbox sandbox_;
  World world_;
};

}  // namespace sluice::sim
