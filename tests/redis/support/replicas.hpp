#pragma once

#include <deque>

#include "redis/support/server.hpp"
#include "support/daemon.hpp"

namespace sluice::test {

/// An upstream that takes its time, and counts what it sees. Every reply uses kTokensUsed.
class CountingUpstream {
public:
  static constexpr std::int64_t kTokensUsed = 10;

  explicit CountingUpstream(Duration delay);
  ~CountingUpstream() { release(); }

  /// A request for the model "held" is not answered until this.
  void release() { isReleased_ = true; }

  std::string url() const { return server_.url(); }

  std::atomic<int> running = 0;
  std::atomic<int> peak = 0;

private:
  std::atomic<bool> isReleased_ = false;
  ScriptedServer server_;
};

/// Real gateways, with an anonymous tenant "all", in front of one upstream.
class Replicas {
public:
  /// `store` has more lines for that table, and `policy` whole tables.
  Replicas(const std::string& store, const std::string& policy, Duration delay = 25ms);

  Daemon& add(const std::string& storeUrl, const Environment& more = {});

  /// Starts replicas until there are `count`, and waits until each knows of all.
  void fillUp(const std::string& storeUrl, std::size_t count = 3);

  Daemon& operator[](std::size_t i) { return all[i]; }

  /// Waits for `condition` to hold of every replica's status.
  [[nodiscard]] bool allShow(const std::function<bool(const telemetry::Snapshot&)>& condition);

  CountingUpstream upstream;
  const std::string config;
  std::deque<Daemon> all;
};

Message requestModel(const Daemon& replica, std::string_view model, std::string_view headers = {});

/// Of a limit per global.
std::int64_t usedOf(const telemetry::Snapshot& snapshot, std::string_view limit);
bool storeIsDown(const telemetry::Snapshot& snapshot);

/// Clients that each send one request after another, for as long as it exists.
class Load {
public:
  struct Count {
    std::atomic<int> admitted = 0;
    std::atomic<int> limited = 0;  ///< 429
  };
  struct Seen {
    Count plain;
    Count scarce;
  };

  Load(Replicas& replicas, int clientsEach);
  ~Load() { stop(); }

  /// From now on every other request is for the model "scarce".
  void askForScarce() { wantsScarce_ = true; }
  void stop();

  int admitted(Count Seen::* model) const;

  /// Waits until every replica has admitted some more.
  [[nodiscard]] bool goesOn() const;

  std::deque<Seen> seen;        ///< by replica
  std::atomic<int> faults = 0;  ///< any status but 200 and 429

private:
  void work(const Daemon& replica, Seen& own);

  std::atomic<bool> wantsScarce_ = false;
  std::atomic<bool> isStopping_ = false;
  std::vector<std::jthread> clients_;
};

}  // namespace sluice::test
