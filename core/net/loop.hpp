#pragma once

#include <memory>

#include "base/scheduler.hpp"

namespace sluice::net {

/// An event loop on real time. What is made on a loop is used only on the thread that runs it (or
/// while none does), and is destroyed before it. `post` and `stop` may be called from any thread.
class Loop final : public Scheduler {
public:
  Loop();
  ~Loop() override;

  Time now() const override { return realNow(); }
  void at(Time when, Task task) override;

  /// Runs `task` soon, in the order posted, and never inside this call.
  void post(Task task);

  /// Serves on the calling thread until `stop`. It may then be run again.
  void run();
  void stop();

  /// Whether the caller is inside this loop's `run`.
  bool isCurrent() const;

  /// Runs `task` on the loop each time the process gets `signal`.
  void onSignal(int signal, Task task);

  struct Core;
  Core& core() { return *core_; }

private:
  std::unique_ptr<Core> core_;
};

}  // namespace sluice::net
