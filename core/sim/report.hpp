#pragma once

#include <boost/describe/class.hpp>

#include "sim/tally.hpp"

namespace sluice::sim {

/// A Tally, ready to be read.
struct Summary {
  std::int64_t offered = 0;
  std::int64_t retries = 0;
  std::int64_t admitted = 0;
  std::int64_t refused = 0;
  std::int64_t abandoned = 0;
  std::int64_t queued = 0;
  std::int64_t refusedAtOnce = 0;
  std::int64_t answered = 0;
  std::int64_t unanswered = 0;
  std::int64_t inputTokens = 0;
  std::int64_t outputTokens = 0;
  std::int64_t nanoUsd = 0;
  double slotSeconds = 0;
  std::optional<Duration> waitP50;
  std::optional<Duration> waitP95;
  std::optional<Duration> waitP99;
  Duration waitMax{};
  std::optional<Duration> firstTokenP95;
  std::map<std::string, std::int64_t> refusedByReason;
  std::map<std::string, std::int64_t> refusedByLimit;
};
BOOST_DESCRIBE_STRUCT(Summary, (),
                      (offered, retries, admitted, refused, abandoned, queued, refusedAtOnce,
                       answered, unanswered, inputTokens, outputTokens, nanoUsd, slotSeconds,
                       waitP50, waitP95, waitP99, waitMax, firstTokenP95, refusedByReason,
                       refusedByLimit))

Summary summarise(const Tally& tally);

struct Report {
  int version = 1;
  Duration elapsed{};
  double peakKvLoad = 0;  ///< in the whole run so far
  Summary total;
  std::map<std::string, Summary> tenants;
  std::map<std::string, Summary> sources;
  std::map<std::string, std::string> tenantOf;  ///< each source's
};
BOOST_DESCRIBE_STRUCT(Report, (), (version, elapsed, peakKvLoad, total, tenants, sources))

/// A row for each tenant, and under it for each of its sources if it has several.
std::string toText(const Report& report);

}  // namespace sluice::sim
