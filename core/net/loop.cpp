#include "net/loop.hpp"

#include <utility>

#include <boost/asio/post.hpp>

#include "net/loop_core.hpp"

namespace sluice::net {
namespace {

thread_local const Loop* currentLoop = nullptr;

class Running {
public:
  explicit Running(const Loop& loop) : outer_(std::exchange(currentLoop, &loop)) {}
  ~Running() { currentLoop = outer_; }

private:
  const Loop* outer_;
};

}  // namespace

void Loop::Core::armTimer() {
  if (tasks.nextDue() >= timerDue) return;
  timerDue = tasks.nextDue();
  // The bound keeps a far-off instant from overflowing the timer's nanoseconds.
  timer.expires_after(std::clamp<Duration>(timerDue - realNow(), 0s, 24h));
  timer.async_wait([this](const ErrorCode& error) {
    if (error) return;
    timerDue = Time::min();  // so that what the tasks set arms the timer once, below
    tasks.runUntil(realNow());
    timerDue = kNever;
    armTimer();
  });
}

void Loop::Core::awaitSignal(Signals& set, Task task) {
  set.async_wait([this, &set, task = std::move(task)](const ErrorCode& error, int) {
    if (error) return;
    awaitSignal(set, task);
    task();
  });
}

Loop::Loop() : core_(std::make_unique<Core>()) {}

Loop::~Loop() = default;

void Loop::at(Time when, Task task) {
  core_->tasks.at(when, std::move(task));
  core_->armTimer();
}

void Loop::post(Task task) {
  asio::post(core_->io, std::move(task));
}

void Loop::run() {
  const Running running(*this);
  core_->io.run();
  core_->io.restart();
}

void Loop::stop() {
  core_->io.stop();
}

bool Loop::isCurrent() const {
  return currentLoop == this;
}

void Loop::onSignal(int signal, Task task) {
  core_->awaitSignal(core_->signals.emplace_back(core_->io, signal), std::move(task));
}

}  // namespace sluice::net
