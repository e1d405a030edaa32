#pragma once

// Recent arrivals, replayed through the real Engine under two policies. That takes up to seconds,
// so run it off the I/O loops and the GUI thread. It gives nothing once `stop` is requested.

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

}  // namespace sluice::sim
