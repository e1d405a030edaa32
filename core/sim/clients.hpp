#pragma once

#include <queue>

#include "sim/driver.hpp"
#include "sim/mock_model.hpp"
#include "sim/scenario/source.hpp"

namespace sluice::sim {

/// What a client wants, over however many attempts it takes.
struct Call {
  Request request;
  std::int64_t output = 0;
  bool everyToken = false;  ///< else its watcher hears of the first and only a few others
  Habits habits;
};

struct Attempt {
  std::int64_t retry = 0;  ///< 0 for the first
  Time sentAt{};
  std::optional<Time> decidedAt;
  std::optional<Time> firstToken;
  std::int64_t reservedTokens = 0;
  int status = 0;  ///< 0 if it hung up or its reply was cut
  std::optional<Duration> statedWait;
  std::optional<Settlement> settlement;  ///< if it was admitted
  std::optional<Duration> retryIn;       ///< none: the call is over

  bool answered() const { return status == 200; }
};

/// Hears of a call's attempts. It may start other calls, with a delay, and must not call the
/// Engine.
class CallWatcher {
public:
  virtual void onSent(const Attempt& attempt) = 0;
  /// Not called for a client that hangs up in the queue.
  virtual void onDecision(const Attempt& attempt, const Decision& decision) = 0;
  virtual void onFirstToken(const Attempt& attempt) = 0;
  virtual void onTokens(std::int64_t tokens) = 0;
  virtual void onEnd(const Attempt& attempt) = 0;

protected:
  ~CallWatcher() = default;
};

/// Takes simulated calls the way the gateway takes real ones: Engine, backend, settlement. It also
/// acts as their clients, who run out of patience and retry.
class Clients final : private Observer {
public:
  struct Handle {
    std::uint32_t slot = 0;
    std::uint64_t id = 0;
  };

  Clients(Scheduler& clock, Engine& engine, MockModel& mock, std::uint64_t seed);
  ~Clients();

  Handle start(const Call& call, CallWatcher& watcher, Duration delay = {});

  /// Ends a call, with no further word to its watcher. One that is over already is passed over.
  void drop(Handle handle);

  /// Calls that are not over.
  std::size_t open() const { return clients_.size() - free_.size(); }

  /// Those of them that the Engine has.
  std::size_t inEngine() const { return inEngine_; }

private:
  class Client;
  struct Timer {
    Time when;
    std::uint32_t slot = 0;
    auto operator<=>(const Timer&) const = default;
  };

  void onDecision(const Decision&) override {}
  void onSettlement(const Decision& decision, const Settlement& settlement) override;
  void runTimers();

  Scheduler& clock_;
  Driver driver_;
  MockModel& mock_;
  Random jitter_;
  Alarm alarm_;
  std::uint64_t nextId_ = 1;
  std::size_t inEngine_ = 0;
  Client* settling_ = nullptr;
  std::vector<std::unique_ptr<Client>> clients_;
  std::vector<std::uint32_t> free_;
  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;
};

}  // namespace sluice::sim
