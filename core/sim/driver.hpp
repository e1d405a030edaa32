#pragma once

#include "admission/engine.hpp"
#include "base/alarm.hpp"

namespace sluice::sim {

/// Calls an Engine on a scheduler's time, and advances it at its deadlines.
class Driver {
public:
  Driver(Scheduler& clock, Engine& engine)
      : clock_(clock),
        engine_(engine),
        alarm_(clock, [this] { call([](Engine& due, Time now) { due.advance(now); }); }) {}

  template <class Work>
  void call(const Work& work) {
    work(engine_, clock_.now());
    alarm_.ringBy(engine_.nextDeadline());
  }

private:
  Scheduler& clock_;
  Engine& engine_;
  Alarm alarm_;
};

}  // namespace sluice::sim
