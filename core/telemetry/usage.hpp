#pragma once

#include <string>
#include <vector>

#include <boost/describe/class.hpp>

#include "base/time.hpp"

namespace sluice::telemetry {

/// What a tenant used of a model in the stretch that begins at `start`.
struct UsageRow {
  Time start{};
  std::string tenant;
  std::string model;          ///< a client's text; kOtherModels past the bound for one tenant
  std::int64_t requests = 0;  ///< that were sent upstream
  std::int64_t refused = 0;
  std::int64_t inputTokens = 0;
  std::int64_t outputTokens = 0;
  std::int64_t cachedTokens = 0;  ///< part of `inputTokens`
  std::int64_t nanoUsd = 0;

  /// Adds the counts, and keeps its own time and names.
  UsageRow& operator+=(const UsageRow& other);
  bool operator==(const UsageRow&) const = default;
};
BOOST_DESCRIBE_STRUCT(UsageRow, (),
                      (start, tenant, model, requests, refused, inputTokens, outputTokens,
                       cachedTokens, nanoUsd))

inline constexpr std::string_view kOtherModels = "(other)";

/// With a header row. No cell can be taken for a formula.
std::string toCsv(const std::vector<UsageRow>& rows);

}  // namespace sluice::telemetry
