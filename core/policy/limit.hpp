#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "base/time.hpp"
#include "base/traffic.hpp"

namespace sluice {

enum class Unit : std::uint8_t {
  Requests,
  Tokens,
  InputTokens,
  OutputTokens,
  Usd,
  Concurrency,
  TokensInFlight
};
constexpr std::array<std::string_view, 7> namesOf(Unit) {
  return {"requests", "tokens",      "input_tokens",    "output_tokens",
          "usd",      "concurrency", "tokens_in_flight"};
}

/// Held while a request runs, as against spent over a period.
constexpr bool isHeld(Unit unit) {
  return unit == Unit::Concurrency || unit == Unit::TokensInFlight;
}

/// One for each request, whatever its size.
constexpr bool countsRequests(Unit unit) {
  return unit == Unit::Requests || unit == Unit::Concurrency;
}

constexpr bool countsTokensOverTime(Unit unit) {
  return unit == Unit::Tokens || unit == Unit::InputTokens || unit == Unit::OutputTokens;
}

/// Whether cached input is among what it counts, and so can be made free.
constexpr bool canFreeCached(Unit unit) {
  return unit == Unit::Tokens || unit == Unit::InputTokens || unit == Unit::Usd;
}

enum class Per : std::uint8_t { Global, Tenant, Key, User, Ip };
constexpr std::array<std::string_view, 5> namesOf(Per) {
  return {"global", "tenant", "key", "user", "ip"};
}

/// A balance for each key, user or address, as against one for all traffic or for the tenant.
constexpr bool hasManySubjects(Per per) {
  return per != Per::Global && per != Per::Tenant;
}

/// `Held` is the algorithm of the held units; a file cannot name it.
enum class Algorithm : std::uint8_t { TokenBucket, SlidingLog, SlidingCounter, Calendar, Held };
constexpr std::array<std::string_view, 5> namesOf(Algorithm) {
  return {"token-bucket", "sliding-log", "sliding-counter", "calendar", "held"};
}

enum class OnExceed : std::uint8_t { Refuse, Queue };
constexpr std::array<std::string_view, 2> namesOf(OnExceed) {
  return {"refuse", "queue"};
}

enum class Mode : std::uint8_t { Enforce, Shadow, Off };
constexpr std::array<std::string_view, 3> namesOf(Mode) {
  return {"enforce", "shadow", "off"};
}

/// The period `month`: the mean Gregorian month, which the calendar algorithm takes to mean the
/// UTC month.
inline constexpr Duration kMonth = std::chrono::months(1);

/// How much a limit allows, and how that comes back.
struct Quota {
  Algorithm algorithm = Algorithm::TokenBucket;
  std::int64_t amount = 0;  ///< N a period, or the most that may be held; 0 to kMaxAmount
  Duration period{};        ///< zero for held units, else at least a millisecond
  std::int64_t size = 0;    ///< the most that fits at once: a bucket's burst, otherwise `amount`

  bool operator==(const Quota&) const = default;
};

/// Which requests a limit applies to. Patterns take `*`; an empty one matches everything.
struct Filter {
  std::string endpoint;  ///< matched against the path
  std::string model;
  std::string upstream;
  std::string priority;

  bool operator==(const Filter&) const = default;
};

/// The table that a limit was set in.
struct Origin {
  enum class Kind : std::uint8_t { Global, Plan, Tenant, User };
  Kind kind = Kind::Global;
  std::string name;  ///< of the plan, tenant or user

  bool operator==(const Origin&) const = default;
};
constexpr std::array<std::string_view, 4> namesOf(Origin::Kind) {
  return {"global", "plan", "tenant", "user"};
}

/// A limit with every default filled in.
struct Limit {
  std::string name;
  Unit unit = Unit::Requests;
  Per per = Per::Tenant;
  OnExceed onExceed = OnExceed::Refuse;
  bool cachedIsFree = false;
  bool adaptive = false;
  Mode mode = Mode::Enforce;
  Quota quota;  ///< requests read only what is above this, which lies in one cache line
  Filter filter;
  Origin origin;

  bool canAdapt() const { return unit == Unit::Concurrency && per == Per::Global; }
  bool operator==(const Limit&) const = default;
};

}  // namespace sluice
