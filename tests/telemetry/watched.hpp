#pragma once

#include "admission/rig.hpp"
#include "telemetry/telemetry.hpp"

namespace sluice::test {

/// A real Engine on virtual time, with telemetry ticking beside it.
class Watched : public Rig {
public:
  explicit Watched(const std::string& toml) : Rig(toml) {
    engine.addObserver(watch);
    watch.onPolicy(1, now());
    tick();
  }

  /// A request that, if it is admitted, ends at once.
  void serve(const Request& request, const Outcome& outcome = used(10, 5)) {
    const Call& call = send(request);
    if (call.admitted()) settle(call, outcome);
    if (!call.waiting()) calls.pop_back();
  }

  void revise(const std::string& toml) {
    watch.onPolicy(++revision_, now());
    change(toml);
  }

  telemetry::Snapshot snapshot() { return watch.snapshot(engine.status(now()), now()); }
  telemetry::TenantRow row(std::string_view name = "acme") { return *snapshot().tenant(name); }

  telemetry::TenantDetail detail(std::string_view name = "acme") {
    return watch.detail(engine.status(now()), name, now())();
  }

  std::vector<telemetry::DecisionRecord> find(std::string_view filter, std::size_t count = 100) {
    return watch.decisions(telemetry::DecisionFilter(filter), count, now())();
  }

  telemetry::Telemetry watch{kRigStart};

private:
  void tick() {
    watch.tick(engine.status(now()), now());
    clock.at(watch.nextTick(), [this] { tick(); });
  }

  std::int64_t revision_ = 1;
};

}  // namespace sluice::test
