#pragma once

#include <algorithm>
#include <vector>

#include "admission/request.hpp"
#include "policy/policy.hpp"

namespace sluice {

enum class Verdict : std::uint8_t { Queued, Admitted, Refused, Abandoned };
constexpr std::array<std::string_view, 4> namesOf(Verdict) {
  return {"queued", "admitted", "refused", "abandoned"};
}

/// Why a request was refused, as `x-sluice-reason` spells it.
enum class Reason : std::uint8_t {
  None,
  RateLimit,
  Budget,
  Concurrency,
  QueueFull,
  WaitTooLong,
  QueueTimeout,
  Displaced,
  TooLarge,
  Suspended,
  UnpricedModel,
  StoreUnavailable,
  ShuttingDown,
};
constexpr std::array<std::string_view, 13> namesOf(Reason) {
  return {"",
          "rate_limit",
          "budget",
          "concurrency",
          "queue_full",
          "wait_too_long",
          "queue_timeout",
          "displaced",
          "too_large",
          "suspended",
          "unpriced_model",
          "store_unavailable",
          "shutting_down"};
}

constexpr int statusOf(Reason reason) {
  switch (reason) {
    case Reason::None: return 200;
    case Reason::TooLarge: return 413;
    case Reason::Suspended:
    case Reason::UnpricedModel: return 403;
    case Reason::StoreUnavailable:
    case Reason::ShuttingDown: return 503;
    default: return 429;
  }
}

/// A wait as `Retry-After` states it.
constexpr std::chrono::seconds retryAfterSeconds(Duration wait) {
  return std::max(std::chrono::ceil<std::chrono::seconds>(wait), 1s);
}

/// Past this the official SDKs retry early or sleep it all, so they are told not to retry.
inline constexpr Duration kLongestRetryWait = 60s;

enum class CheckResult : std::uint8_t { Pass, Refused, Short, WouldRefuse };
constexpr std::array<std::string_view, 4> namesOf(CheckResult) {
  return {"pass", "refused", "short", "would_refuse"};
}

/// One limit, as the request found it. `Short` is a queueing limit that lacked room, and
/// `WouldRefuse` a shadow one.
struct Check {
  const Limit* limit = nullptr;  ///< in the decision's policy
  Quota quota;                   ///< in force: the limit's own, boosted or adapted
  CheckResult result = CheckResult::Pass;
  std::int64_t need = 0;
  std::int64_t had = 0;
  std::int64_t left = 0;  ///< after this decision; negative in debt
  Duration wait{};        ///< until `need` fits
  Duration untilWhole{};
};

/// What was decided about a request, with the evidence. Headers, error bodies, logs and the
/// console all render this one value.
struct Decision {
  std::uint64_t id = 0;
  Request request;
  PolicyPtr policy;
  Verdict verdict = Verdict::Queued;
  Reason reason = Reason::None;
  Priority priority = Priority::Standard;
  Usage reserved;  ///< input, and the output held for all choices
  bool outputIsEstimate = false;
  std::vector<Check> checks;
  /// Into `checks`: the limit that refused it with the longest wait, or that last made it wait.
  std::optional<std::size_t> decisive;
  Time arrivedAt{};
  Time decidedAt{};
  std::optional<Duration> expectedWait;  ///< the estimate made if it had to queue
  std::optional<Duration> retryAfter;    ///< for `retryAfterSeconds`
  Duration preciseRetryAfter{};          ///< for `retry-after-ms`; set along with `retryAfter`

  Duration waited() const { return decidedAt - arrivedAt; }
  bool failsInShadow() const {
    return std::ranges::count(checks, CheckResult::WouldRefuse, &Check::result) > 0;
  }
  const Check* decisiveCheck() const { return decisive ? &checks[*decisive] : nullptr; }
};

/// What a settlement rests on.
enum class Basis : std::uint8_t { Reported, Counted, Reserved, Refunded };
constexpr std::array<std::string_view, 4> namesOf(Basis) {
  return {"reported", "counted", "reserved", "refunded"};
}

/// What an admitted request was charged in the end.
struct Settlement {
  Ending ending = Ending::Completed;
  int status = 0;
  Basis basis = Basis::Reported;
  Usage charged;
  std::optional<std::int64_t> nanoUsd;  ///< if the model has a price
  std::optional<Time> firstToken;
  Time at{};
};

}  // namespace sluice
