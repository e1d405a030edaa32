#include "telemetry/upstream_watch.hpp"

#include <algorithm>

namespace sluice::telemetry {
namespace {

std::optional<UpstreamHealth::State> healthShownBy(const Settlement& settlement) {
  using State = UpstreamHealth::State;
  if (settlement.status == 0) return std::nullopt;
  if (settlement.ending == Ending::NotSent) return State::Unreachable;
  return settlement.status == 401 ? State::RejectsKey : State::Ok;
}

}  // namespace

void UpstreamWatch::onSettlement(const std::string& upstream, const Settlement& settlement) {
  const auto shown = healthShownBy(settlement);
  if (!shown) return;
  auto health = std::ranges::find(upstreams_, upstream, &UpstreamHealth::name);
  if (health == upstreams_.end()) health = upstreams_.insert(health, {.name = upstream});
  if (health->state == *shown) return;
  health->state = *shown;
  health->since = settlement.at;
}

std::vector<UpstreamHealth> UpstreamWatch::health(const std::vector<HoldStatus>& holds) const {
  auto healths = upstreams_;
  for (UpstreamHealth& health : healths) {
    for (const HoldStatus& hold : holds) {
      if (hold.upstream == health.name) health.heldUntil = std::max(health.heldUntil, {hold.until});
    }
  }
  return healths;
}

}  // namespace sluice::telemetry
