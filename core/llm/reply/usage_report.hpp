#pragma once

#include "base/traffic.hpp"
#include "llm/json_document.hpp"

namespace sluice::llm {

/// A `usage` object's counts. One that is missing, mistyped or negative is left out.
struct UsageReport {
  std::optional<std::int64_t> input;
  std::optional<std::int64_t> output;
  std::optional<std::int64_t> cachedInput;
  std::optional<std::int64_t> cacheWrite;
  bool cacheIsExtra = false;  ///< `input` leaves out what was read from or written to the cache

  /// `earlier`, with the counts that this report has in place of its own.
  Usage over(const Usage& earlier) const;
};

UsageReport readUsageReport(Endpoint endpoint, JsonObject usage);

}  // namespace sluice::llm
