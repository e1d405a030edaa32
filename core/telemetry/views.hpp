#pragma once

// From meters and the Engine's status to what an operator is shown.

#include "telemetry/meter.hpp"

namespace sluice::telemetry {

Activity activityOf(const Meter& meter, std::int64_t inFlight,
                    const PerPriority<LaneStatus>& lanes);

/// `own` has followed the limit's level, and `refusals` has seen the traffic in question.
LimitView limitView(const LimitStatus& status, const Meter& own, const Meter& refusals);

PerPriority<Lane> lanesOf(const EngineStatus& status, Scarce scarce,
                          const std::function<const Meter&(std::string_view)>& meterOf);

TenantRow tenantRow(const TenantStatus& status, const Meter& meter, Time now);

std::map<std::string, std::int64_t> refusalsByReason(const Meter& meter);

void addHints(std::vector<Hint>& hints, const TenantRow& row, const Meter& meter);

}  // namespace sluice::telemetry
