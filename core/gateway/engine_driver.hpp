#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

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
    if (!home_.isCurrent()) return enqueue(std::move(work));
    flush();  // so that a refund made on another loop is seen by the client's next request
    call(work);
  }

  /// Does the work that other threads have sent. Only where `call` may be used.
  void flush();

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
  using Job = std::function<void(Engine&, Time)>;

  void enqueue(Job job);
  void followUp();
  void advance();

  net::Loop& home_;
  Scheduler& clock_;
  Engine& engine_;
  Ledger& ledger_;
  Alarm alarm_;
  std::vector<Job> running_;  ///< taken from `inbox_`; not empty during a flush

  mutable std::mutex mutex_;  ///< for `inbox_` and `policy_`
  std::vector<Job> inbox_;
  PolicyPtr policy_;
  std::atomic<bool> hasMail_ = false;
  std::atomic<std::uint64_t> epoch_ = 1;
};

}  // namespace sluice::gateway
