#pragma once

#include <memory>

#include "base/scheduler.hpp"

namespace sluice {

/// A deadline that is cheap to move often. It may ring early or for nothing, so its task looks at
/// the time and sets it again. It never rings once destroyed.
class Alarm {
public:
  Alarm(Scheduler& scheduler, Scheduler::Task task)
      : scheduler_(scheduler), state_(std::make_shared<State>(State{std::move(task)})) {}

  /// Makes sure that it rings at `when` or before. kNever asks for nothing.
  void ringBy(Time when) {
    if (when >= state_->due) return;
    state_->due = when;
    scheduler_.at(when, [weak = std::weak_ptr(state_), when] {
      const auto state = weak.lock();
      if (!state || state->due != when) return;
      state->due = kNever;
      state->task();
    });
  }

private:
  struct State {
    Scheduler::Task task;
    Time due = kNever;
  };

  Scheduler& scheduler_;
  std::shared_ptr<State> state_;
};

}  // namespace sluice
