#pragma once

// What-if and Suggest: recent arrivals, replayed through the real Engine under other policies.
// Both take up to seconds, so run them off the I/O loops and the GUI thread. Once `stop` is
// requested they return nothing, within milliseconds.

#include <stop_token>

#include <boost/describe/class.hpp>

#include "policy/problem.hpp"
#include "telemetry/arrivals.hpp"

namespace sluice::sim {

/// What came of some first attempts.
struct Effect {
  std::int64_t requests = 0;  ///< that were decided
  std::int64_t refused = 0;
  std::int64_t shadowRefused = 0;   ///< admitted against a shadow limit; only a replay knows
  std::optional<Duration> waitP95;  ///< of the admitted
  std::int64_t tokens = 0;          ///< served, to retries too

  double refusedShare() const {
    return requests > 0 ? static_cast<double>(refused) / static_cast<double>(requests) : 0;
  }
};
BOOST_DESCRIBE_STRUCT(Effect, (), (requests, refused, shadowRefused, waitP95, tokens))

struct Comparison {
  std::string tenant;  ///< empty for all traffic
  Effect real;
  Effect current;
  Effect draft;
  bool loses = false;
};
BOOST_DESCRIBE_STRUCT(Comparison, (), (tenant, real, current, draft, loses))

struct Preview {
  Time from{};
  Time to{};
  std::int64_t retries = 0;  ///< arrivals that were not counted as new demand
  std::string message;       ///< why there are no figures; else empty
  std::optional<Comparison> total;
  std::vector<Comparison> tenants;  ///< those who lose first, then by how much changes
  std::vector<std::string> notes;   ///< the window, what is estimated, how well the replay matched
};
BOOST_DESCRIBE_STRUCT(Preview, (), (from, to, retries, message, total, tenants, notes))

std::optional<Preview> preview(const telemetry::ArrivalWindow& window, const PolicyPtr& current,
                               const PolicyPtr& draft, const std::stop_token& stop = {});

/// As `policy apply --dry-run` prints it.
std::string toText(const Preview& preview);

struct SuggestQuery {
  std::string tenant;  ///< empty: a global limit, or the limit of that name in every tenant
  std::string limit;
  double share = 0.01;  ///< of the first attempts that the limit applies to
};
BOOST_DESCRIBE_STRUCT(SuggestQuery, (), (tenant, limit, share))

/// A value for the limit, in its own unit and period. A bucket's burst keeps its proportion.
struct Candidate {
  std::int64_t amount = 0;
  std::int64_t size = 0;
  double refusedShare = 0;  ///< by this limit, if it were enforced
};
BOOST_DESCRIBE_STRUCT(Candidate, (), (amount, size, refusedShare))

struct Suggestion {
  std::string message;  ///< the finding in a sentence, or why there is no number
  std::optional<Candidate> best;
  std::vector<Candidate> curve;  ///< by amount
};
BOOST_DESCRIBE_STRUCT(Suggestion, (), (message, best, curve))

/// The smallest value of one of `policy`'s limits, to two digits, that would have refused under the
/// query's share. Throws an Error if there is no such limit.
std::optional<Suggestion> suggest(const telemetry::ArrivalWindow& window, const PolicyPtr& policy,
                                  const SuggestQuery& query, const std::stop_token& stop = {});

}  // namespace sluice::sim
