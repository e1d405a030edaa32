#pragma once

// The value that a limit should have, found by replaying recent arrivals. Like a preview, it takes
// up to seconds, and gives nothing once `stop` is requested.

#include <stop_token>

#include <boost/describe/class.hpp>

#include "policy/problem.hpp"
#include "telemetry/arrivals.hpp"

namespace sluice::sim {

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
