#pragma once

#include <memory>

#include "telemetry/snapshot.hpp"

namespace sluice::telemetry {

/// A user or a model, by a client's name for it.
struct Consumer {
  std::string name;
  std::int64_t requests = 0;
  std::int64_t refused = 0;
  std::int64_t tokens = 0;
  std::int64_t nanoUsd = 0;

  bool operator==(const Consumer&) const = default;
};
BOOST_DESCRIBE_STRUCT(Consumer, (), (name, requests, refused, tokens, nanoUsd))

/// All that is known of one tenant.
struct TenantDetail {
  Time at{};
  TenantRow row;
  Counters total;                 ///< since the gateway's start
  std::vector<LimitView> limits;  ///< its own, then those per global with this tenant's refusals
  std::map<std::string, std::int64_t> refusals;  ///< in the last minute, by reason
  std::vector<Hint> hints;

  /// The rest is worked out from the recorded arrivals, which cover this long.
  Duration window{};
  std::int64_t activeUsers = 0;
  std::vector<Consumer> users;  ///< the ten heaviest in tokens, then in requests
  std::vector<Consumer> models;
  /// Means for one request.
  std::optional<std::int64_t> typicalReserved;
  std::optional<std::int64_t> typicalInput;
  std::optional<std::int64_t> typicalOutput;

  bool operator==(const TenantDetail&) const = default;
};
BOOST_DESCRIBE_STRUCT(TenantDetail, (),
                      (at, row, total, limits, refusals, hints, window, activeUsers, users, models,
                       typicalReserved, typicalInput, typicalOutput))

using DetailPtr = std::shared_ptr<const TenantDetail>;

}  // namespace sluice::telemetry
