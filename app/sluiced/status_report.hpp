#pragma once

// The API's answers, laid out for a terminal.

#include "telemetry/snapshot.hpp"
#include "telemetry/usage.hpp"

namespace sluice::app {

std::string statusReport(const telemetry::Snapshot& snapshot);
std::string usageReport(const std::vector<telemetry::UsageRow>& rows, bool perModel);

}  // namespace sluice::app
