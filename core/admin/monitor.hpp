#pragma once

#include "gateway/engine_driver.hpp"
#include "telemetry/peers.hpp"
#include "telemetry/telemetry.hpp"

namespace sluice::admin {

/// Keeps the Engine's telemetry ticking, and makes snapshots for as long as anyone watches. It
/// lives on the driver's home loop.
class Monitor {
public:
  using Watcher = std::function<void(telemetry::SnapshotPtr)>;

  /// `complete` adds to a snapshot what telemetry cannot know.
  Monitor(gateway::EngineDriver& driver, std::int64_t revision,
          std::function<void(telemetry::Snapshot&)> complete);

  gateway::EngineDriver& driver() { return driver_; }
  telemetry::Telemetry& telemetry() { return telemetry_; }
  telemetry::Peers& peers() { return peers_; }
  Time now() const { return driver_.clock().now(); }

  /// Puts a revision in force, with the balances that its new limits start from.
  void setPolicy(PolicyPtr policy, std::int64_t revision, const std::vector<BookBalances>& opening);

  /// Fresh, except in a large policy, where it may be up to a second old.
  const EngineStatus& status();

  /// Of the whole fleet, and of this replica alone.
  telemetry::Snapshot snapshot();
  telemetry::Snapshot ownSnapshot();

  /// Each `owner` has one watcher, and null removes it. It is given a snapshot straight away.
  void watch(const void* owner, Watcher watcher);

  /// Something has changed that watchers should not have to wait for.
  void publishSoon();

private:
  void tick();
  void publish();

  gateway::EngineDriver& driver_;
  std::function<void(telemetry::Snapshot&)> complete_;
  telemetry::Telemetry telemetry_;
  telemetry::Peers peers_;
  EngineStatus status_;
  Time statusGoodUntil_{};  ///< on the real clock
  std::map<const void*, Watcher> watchers_;
  Time publishedAt_{};
  Alarm tickAlarm_;
  Alarm publishAlarm_;
};

}  // namespace sluice::admin
