#pragma once

#include "redis/blocking_client.hpp"
#include "telemetry/peers.hpp"

namespace sluice::redis {

/// Posts this replica's report, and gives the others' with their times on this replica's clock. One
/// that cannot be read is passed over. Throws a StoreError.
std::vector<telemetry::PeerReport> exchangeReports(BlockingClient& client,
                                                   const telemetry::PeerReport& own);

/// For a replica that stops in good order. Throws a StoreError.
void withdrawReport(BlockingClient& client, std::string_view name);

}  // namespace sluice::redis
