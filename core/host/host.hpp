#pragma once

#include <memory>

#include "admin/message.hpp"
#include "host/options.hpp"
#include "telemetry/snapshot.hpp"

namespace sluice::sim {
class Player;
}

namespace sluice::host {

/// A running gateway or scenario, on threads of its own. Any thread may call it. Callbacks come on
/// its threads, so they only hand their value on; none comes after the destructor has returned.
class Host {
public:
  /// Serving by the time it returns. Throws an Error that names the cause.
  explicit Host(const Options& options);

  /// Stops at once and saves its state. `drain` first to let requests finish.
  ~Host();

  /// As of the start: its addresses have the ports that were really bound.
  const telemetry::GatewayInfo& info() const;

  /// For the person who started it: where the admin token is to be found. A scenario stores
  /// nothing, so the token that it made up is told here.
  const std::string& tokenAdvice() const;

  /// Gives `watcher` a snapshot at once, then up to ten a second (one with a thousand tenants), and
  /// one straight after each policy change. It replaces any earlier watcher; null stops them.
  void watch(std::function<void(telemetry::SnapshotPtr)> watcher);

  /// The admin API, with the admin's role and no socket.
  void call(admin::Request request, admin::Completion done);

  /// Runs `task` on the thread that the scenario plays on. A live gateway has no player, and drops
  /// it. To restart a scenario or open another, make a new Host.
  void withPlayer(std::function<void(sim::Player&)> task);

  /// As SIGHUP does: merges the config file again, and reads renewed certificates.
  void reload();

  /// As SIGTERM does: /readyz fails, queued and new requests get a retryable refusal, and running
  /// ones have until the drain time-out. Then `done` is called, and `wait` returns.
  void drain(std::function<void()> done = {});

  /// Blocks until a drain has finished.
  void wait();

private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace sluice::host
