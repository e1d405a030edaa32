#pragma once

#include "sim/simulation.hpp"
#include "telemetry/telemetry.hpp"

namespace sluice::sim {

/// A simulated gateway that keeps the record of arrivals which a real one would.
class Recording {
public:
  Recording(const Setup& setup, std::uint64_t seed)
      : simulation_(setup, seed), telemetry_(simulation_.clock().now()) {
    simulation_.world().engine().addObserver(telemetry_);
    telemetry_.onPolicy(1, simulation_.clock().now());
  }

  /// Runs to `end`, and gives the last `span`.
  telemetry::ArrivalWindow until(Duration end, Duration span) {
    while (simulation_.position() < end) {
      simulation_.runUntil(simulation_.position() + 1s);
      const Time now = simulation_.clock().now();
      telemetry_.tick(simulation_.world().engine().status(now), now);
    }
    return telemetry_.arrivals(simulation_.clock().now(), span)();
  }

private:
  Simulation simulation_;
  telemetry::Telemetry telemetry_;
};

}  // namespace sluice::sim
