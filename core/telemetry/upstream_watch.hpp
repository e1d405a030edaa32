#pragma once

#include "admission/decision.hpp"
#include "admission/status.hpp"
#include "telemetry/snapshot.hpp"

namespace sluice::telemetry {

/// Each upstream's health, as its latest request showed it.
class UpstreamWatch {
public:
  void onSettlement(const std::string& upstream, const Settlement& settlement);

  /// Of those that have had a request.
  std::vector<UpstreamHealth> health(const std::vector<HoldStatus>& holds) const;

private:
  std::vector<UpstreamHealth> upstreams_;
};

}  // namespace sluice::telemetry
