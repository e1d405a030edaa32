#pragma once

#include "telemetry/arrival_log.hpp"
#include "telemetry/detail.hpp"

namespace sluice::telemetry {

/// Fills in what a tenant's recent arrivals tell: its heaviest users and models, its typical
/// request, and the peaks of `limits`. Working it out on demand costs the requests nothing.
void addProfile(TenantDetail& detail, const ArrivalView& view, std::uint32_t tenant,
                const std::vector<DrawnLimit>& limits);

/// The ten heaviest, in order.
void keepHeaviest(std::vector<Consumer>& consumers);

}  // namespace sluice::telemetry
