#pragma once

#include <atomic>
#include <mutex>

#include "admission/engine.hpp"
#include "base/alarm.hpp"
#include "net/loop.hpp"

namespace sluice::gateway {

/// Drives the one Engine. The Engine, its Ledger, its observers and its clock all live on the home
/// loop's thread and need no lock: other threads reach them by sending work there.
class EngineDriver {
public:
  /// `clock` is `home` itself, or a scheduler that runs its tasks on `home` at some other speed.
  /// This sets `ledger.onAnswers`.
  EngineDriver(net::Loop& home, Scheduler& clock, Engine& engine, Ledger& ledger);
  ~EngineDriver();

  /// Calls `work(engine, now)` and returns its result. Only on the home loop, or while that is
  /// not running.
  template <class Work>
  decltype(auto) call(Work&& work) {
    const FollowUp followUp{*this};
    return std::forward<Work>(work)(engine_, clock_.now());
  }

  /// The same from any thread: at once on the home loop, and from elsewhere in the order sent.
  template <class Work>
  void send(Work work) {
    if (home_.isCurrent()) return call(work);
    home_.post([this, sent = std::move(work)]() mutable { call(sent); });
  }

  /// The Engine's policy as of the last `call` or `send`, from any thread.
  PolicyPtr policy() const;

  /// Rises whenever `policy` changes, and is cheap enough to ask for each request.
  std::uint64_t policyEpoch() const { return epoch_.load(std::memory_order_acquire); }

  net::Loop& home() const { return home_; }
  Scheduler& clock() const { return clock_; }

private:
  struct FollowUp {
    EngineDriver& driver;
    ~FollowUp() { driver.followUp(); }
  };
  void followUp();
  void advance();

  net::Loop& home_;
  Scheduler& clock_;
  Engine& engine_;
  Ledger& ledger_;
  Alarm alarm_;
  mutable std::mutex policyMutex_;
  PolicyPtr policy_;
  std::atomic<std::uint64_t> epoch_ = 1;
};

}  // namespace sluice::gateway
