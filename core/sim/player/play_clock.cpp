#include "sim/player/play_clock.hpp"

#include <algorithm>

namespace sluice::sim {
namespace {

/// Real time. Tasks closer together than this share a wake-up.
constexpr Duration kShortestSleep = 4ms;
/// Real time. The loop also serves sockets, which get their turn after this long.
constexpr Duration kLongestTurn = 20ms;
/// Virtual time, between looks at the real clock.
constexpr Duration kSlice = 20ms;

}  // namespace

PlayClock::PlayClock(Scheduler& real, Time start)
    : real_(real),
      tasks_(start),
      alarm_(real, [this] { play(); }),
      anchor_(start),
      realAnchor_(real.now()) {}

Time PlayClock::now() const {
  // It stops at a task that is overdue, so that the task does not see time go back.
  return inTask_ ? tasks_.now() : std::min(target(), tasks_.nextDue());
}

void PlayClock::at(Time when, Task task) {
  if (inTask_) return tasks_.at(when, std::move(task));
  tasks_.at(std::max(when, now()), std::move(task));
  setAlarm();
}

void PlayClock::skip(Duration length) {
  const Time end = now() + length;
  inTask_ = true;
  tasks_.runUntil(end);
  inTask_ = false;
  anchor(end);
  setAlarm();
}

void PlayClock::setSpeed(double speed) {
  anchor(now());
  speed_ = std::clamp(speed, kSlowest, kFastest);
  setAlarm();
}

void PlayClock::setPaused(bool paused) {
  anchor(now());
  paused_ = paused;
  setAlarm();
}

Time PlayClock::target() const {
  return paused_ ? anchor_ : anchor_ + fromSeconds(toSeconds(real_.now() - realAnchor_) * speed_);
}

void PlayClock::anchor(Time time) {
  anchor_ = time;
  realAnchor_ = real_.now();
}

void PlayClock::setAlarm() {
  if (paused_ || tasks_.nextDue() == kNever) return;
  const Time due = realAnchor_ + fromSeconds(toSeconds(tasks_.nextDue() - anchor_) / speed_);
  alarm_.ringBy(std::max(due, real_.now() + kShortestSleep));
}

void PlayClock::play() {
  const Time turnEnds = real_.now() + kLongestTurn;
  const Time goal = target();
  inTask_ = true;
  // A task may pause the clock or change its speed, which moves the target.
  while (!paused_ && tasks_.nextDue() <= std::min(goal, target())) {
    tasks_.runUntil(std::min(goal, tasks_.nextDue() + kSlice));
    if (real_.now() >= turnEnds || tasks_.now() > target()) {
      anchor(tasks_.now());
      break;
    }
  }
  inTask_ = false;
  setAlarm();
}

}  // namespace sluice::sim
