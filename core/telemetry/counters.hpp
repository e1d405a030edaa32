#pragma once

#include <cstdint>
#include <optional>

#include <boost/describe/class.hpp>

#include "base/time.hpp"

namespace sluice::telemetry {

/// What happened in some stretch of time. Every field is a sum, so stretches, tenants and replicas
/// add up.
struct Counters {
  std::int64_t offered = 0;
  std::int64_t admitted = 0;
  std::int64_t queued = 0;          ///< had to wait, whatever came of it
  std::int64_t refused = 0;         ///< by this gateway, with any status
  std::int64_t abandoned = 0;       ///< left before a decision
  std::int64_t shadowRefused = 0;   ///< admitted, but a shadow limit would have refused
  std::int64_t settled = 0;         ///< admitted, and over
  std::int64_t completed = 0;       ///< of those, answered in full
  std::int64_t upstream429s = 0;    ///< the upstream's overload replies: 429, 503 and 529
  std::int64_t upstreamErrors = 0;  ///< its other error statuses, time-outs and failed connections
  std::int64_t inputTokens = 0;     ///< charged on settling, like the three below
  std::int64_t outputTokens = 0;
  std::int64_t cachedTokens = 0;  ///< part of `inputTokens`
  std::int64_t nanoUsd = 0;
  std::int64_t reservedTokens = 0;  ///< what the settled requests had reserved

  std::int64_t tokens() const { return inputTokens + outputTokens; }

  /// Of the requests that were decided; unknown if none were.
  std::optional<double> refusedShare() const;

  Counters& operator+=(const Counters& other);
  Counters& operator-=(const Counters& other);
  bool operator==(const Counters&) const = default;
};
BOOST_DESCRIBE_STRUCT(Counters, (),
                      (offered, admitted, queued, refused, abandoned, shadowRefused, settled,
                       completed, upstream429s, upstreamErrors, inputTokens, outputTokens,
                       cachedTokens, nanoUsd, reservedTokens))

}  // namespace sluice::telemetry
