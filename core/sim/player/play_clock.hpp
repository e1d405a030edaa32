#pragma once

#include "base/alarm.hpp"

namespace sluice::sim {

/// Virtual time that follows a real clock at a chosen speed. A task sees exactly the instant it was
/// set for, so a run is the same at any speed; on a machine too slow for it, time passes slower.
class PlayClock final : public Scheduler {
public:
  static constexpr double kSlowest = 0.5;
  static constexpr double kFastest = 60;

  /// It starts playing at 1×.
  PlayClock(Scheduler& real, Time start);

  Time now() const override;
  void at(Time when, Task task) override;

  /// Runs the next `length` of time now. Not to be called from a task.
  void skip(Duration length);

  void setSpeed(double speed);
  double speed() const { return speed_; }
  void setPaused(bool paused);
  bool paused() const { return paused_; }

private:
  Time target() const;
  void anchor(Time time);
  void setAlarm();
  void play();

  Scheduler& real_;
  VirtualScheduler tasks_;
  Alarm alarm_;
  double speed_ = 1;
  bool paused_ = false;
  bool inTask_ = false;
  Time anchor_;  ///< what this clock read when the real one read `realAnchor_`
  Time realAnchor_;
};

}  // namespace sluice::sim
