#pragma once

// A decision as the API, the log and the console show it: it needs no policy to be read.

#include <boost/describe/class.hpp>

#include "admission/decision.hpp"

namespace sluice::telemetry {

struct CheckRecord {
  std::string limit;
  Unit unit = Unit::Requests;
  Per per = Per::Tenant;
  Origin::Kind origin = Origin::Kind::Global;
  std::string originName;
  std::int64_t amount = 0;
  Duration period{};
  std::int64_t size = 0;
  CheckResult result = CheckResult::Pass;
  std::int64_t need = 0;
  std::int64_t had = 0;
  Duration wait{};

  bool operator==(const CheckRecord&) const = default;
};
BOOST_DESCRIBE_STRUCT(CheckRecord, (),
                      (limit, unit, per, origin, originName, amount, period, size, result, need,
                       had, wait))

struct Charge {
  Ending ending = Ending::Completed;
  Basis basis = Basis::Reported;
  std::int64_t input = 0;
  std::int64_t output = 0;
  std::int64_t cachedInput = 0;
  std::optional<std::int64_t> nanoUsd;
  std::optional<Duration> firstToken;  ///< from admission
  Duration duration{};                 ///< from admission

  bool operator==(const Charge&) const = default;
};
BOOST_DESCRIBE_STRUCT(Charge, (),
                      (ending, basis, input, output, cachedInput, nanoUsd, firstToken, duration))

/// `user`, `model`, `endpoint` and the two sentences hold clients' text.
struct DecisionRecord {
  std::string id;  ///< as in `x-sluice-request-id`
  Time at{};       ///< of its arrival
  std::int64_t revision = 0;
  std::string tenant;
  std::string key;  ///< its name
  std::string user;
  std::string address;
  std::string model;
  std::string upstream;
  std::string endpoint;  ///< "chat", or the path of a call that was passed on
  Priority priority = Priority::Standard;
  Verdict outcome = Verdict::Queued;
  Reason reason = Reason::None;
  std::optional<int> status;  ///< ours for a refusal, the upstream's once settled
  std::string limit;          ///< that refused it or last made it wait
  std::int64_t reservedInput = 0;
  std::int64_t reservedOutput = 0;
  bool outputIsEstimate = false;
  Counted counted = Counted::Locally;
  Duration wait{};  ///< so far, while it is queued
  std::optional<Duration> expectedWait;
  std::optional<Duration> retryAfter;
  std::optional<Charge> charge;  ///< once an admitted request is over
  std::string headline;
  std::string particulars;
  std::vector<CheckRecord> checks;

  bool operator==(const DecisionRecord&) const = default;
};
BOOST_DESCRIBE_STRUCT(DecisionRecord, (),
                      (id, at, revision, tenant, key, user, address, model, upstream, endpoint,
                       priority, outcome, reason, status, limit, reservedInput, reservedOutput,
                       outputIsEstimate, counted, wait, expectedWait, retryAfter, charge, headline,
                       particulars, checks))

/// Whether the upstream failed the request, other than by saying that it is overloaded.
bool isUpstreamError(const Settlement& settlement);

/// A decision as it is kept, until someone asks for it.
struct Evidence {
  Decision decision;
  std::optional<Settlement> settlement;
  std::int64_t revision = 0;

  Duration wait(Time now) const;
  std::optional<int> status() const;
  std::string_view endpoint() const;
};

DecisionRecord describe(const Evidence& evidence, Time now);

/// With a header row. No cell can be taken for a formula.
std::string toCsv(const std::vector<DecisionRecord>& records);

}  // namespace sluice::telemetry
