#include "admin/monitor.hpp"

namespace sluice::admin {

namespace {

// A snapshot's cost grows with the tenants, and so does the time between two: watching then takes
// about the same share of a core whatever the policy's size.
constexpr Duration kIntervalPerTenant = 1ms;
constexpr Duration kShortestInterval = 100ms;
constexpr Duration kLongestInterval = 1s;

/// A status is reused in a policy this large, where it is dear and no single bar is being watched.
constexpr std::size_t kManyTenants = 200;

/// Keeps a dragged slider from making a snapshot of each step.
constexpr Duration kShortestGap = 40ms;

Duration intervalFor(std::size_t tenants) {
  return std::clamp(kIntervalPerTenant * static_cast<int>(tenants), kShortestInterval,
                    kLongestInterval);
}

Duration publishInterval(const telemetry::Snapshot& snapshot) {
  const auto& activity = snapshot.activity;
  const bool quiet = activity.lastMinute.offered + activity.inFlight + activity.queued == 0;
  if (quiet || snapshot.gateway.paused) return kLongestInterval;
  return intervalFor(snapshot.tenants.size());
}

}  // namespace

Monitor::Monitor(gateway::EngineDriver& driver, std::int64_t revision,
                 std::function<void(telemetry::Snapshot&)> complete)
    : driver_(driver),
      complete_(std::move(complete)),
      telemetry_(driver.clock().now()),
      tickAlarm_(driver.clock(), [this] { tick(); }),
      publishAlarm_(driver.home(), [this] { publish(); }) {
  driver_.call([&](Engine& engine, Time now) {
    engine.addObserver(telemetry_);
    telemetry_.onPolicy(revision, now);
  });
  tickAlarm_.ringBy(telemetry_.nextTick());
}

void Monitor::setPolicy(PolicyPtr policy, std::int64_t revision,
                        const std::vector<BookBalances>& opening) {
  driver_.call([&](Engine& engine, Time now) {
    telemetry_.onPolicy(revision, now);
    engine.setPolicy(std::move(policy), now);
    engine.restore(opening, now);
  });
  statusGoodUntil_ = {};
  publishSoon();
}

const EngineStatus& Monitor::status() {
  const Time realTime = driver_.home().now();
  if (realTime < statusGoodUntil_) return status_;
  status_ = driver_.call([](Engine& engine, Time now) { return engine.status(now); });
  const auto tenants = status_.tenants.size();
  if (tenants >= kManyTenants) statusGoodUntil_ = realTime + intervalFor(tenants);
  return status_;
}

telemetry::Snapshot Monitor::snapshot() {
  auto snapshot = ownSnapshot();
  peers_.addTo(snapshot);
  return snapshot;
}

telemetry::Snapshot Monitor::ownSnapshot() {
  const EngineStatus& latest = status();
  auto snapshot = telemetry_.snapshot(latest, now());
  complete_(snapshot);
  return snapshot;
}

void Monitor::watch(const void* owner, Watcher watcher) {
  if (!watcher) {
    watchers_.erase(owner);
    return;
  }
  watchers_[owner] = std::move(watcher);
  publishSoon();
}

void Monitor::publishSoon() {
  if (!watchers_.empty()) publishAlarm_.ringBy(publishedAt_ + kShortestGap);
}

void Monitor::tick() {
  if (now() >= telemetry_.nextTick()) {
    statusGoodUntil_ = {};
    const EngineStatus& latest = status();
    telemetry_.tick(latest, now());
  }
  tickAlarm_.ringBy(telemetry_.nextTick());
}

void Monitor::publish() {
  if (watchers_.empty()) return;
  const auto latest = std::make_shared<const telemetry::Snapshot>(snapshot());
  publishedAt_ = driver_.home().now();
  publishAlarm_.ringBy(publishedAt_ + publishInterval(*latest));
  for (const auto& [owner, watcher] : watchers_) watcher(latest);
}

}  // namespace sluice::admin
