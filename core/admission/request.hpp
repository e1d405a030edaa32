#pragma once

// What a driver tells the Engine: a request as it arrives, and how it ended.

#include <optional>
#include <string>

#include "base/time.hpp"
#include "base/traffic.hpp"

namespace sluice {

/// Where a request's input count came from.
enum class Counted : std::uint8_t {
  Locally,     ///< text, in a shipped vocabulary
  Roughly,     ///< it has media or hidden context, so its usage says nothing of the vocabulary
  ByUpstream,  ///< by the server's counting endpoint
  AsFallback,  ///< locally, because that endpoint failed or was late
};
constexpr std::array<std::string_view, 4> namesOf(Counted) {
  return {"locally", "roughly", "by-upstream", "as-fallback"};
}

/// Sizes and names only, never a prompt or a secret. `user`, `model` and `path` are a client's
/// text.
struct Request {
  std::string tenant;
  std::string key;  ///< the key's name; empty for an anonymous caller
  std::string user;
  std::string address;
  std::string model;
  std::string upstream;
  Endpoint endpoint = Endpoint::Chat;
  std::string path;                  ///< only for Endpoint::Passed
  std::optional<Priority> priority;  ///< as asked for: it can only lower the key's or tenant's
  std::int64_t inputTokens = 0;
  Counted counted = Counted::Locally;
  std::optional<std::int64_t> maxOutput;  ///< the cap on each choice
  std::int64_t choices = 1;
  std::int64_t bodyBytes = 0;
  bool isRetry = false;  ///< the client said so
};

enum class Ending : std::uint8_t {
  Completed,      ///< a whole reply
  Abandoned,      ///< the client left
  UpstreamError,  ///< an error status: the tokens come back, and it counts as a request
  Broken,         ///< the connection failed after the request may have been sent
  TimedOut,       ///< the upstream fell silent
  NotSent,        ///< it never reached the upstream, and costs nothing
};
constexpr std::array<std::string_view, 6> namesOf(Ending) {
  return {"completed", "abandoned", "upstream_error", "broken", "timed_out", "not_sent"};
}

/// The facts of an admitted request's end. The Engine decides what they cost.
struct Outcome {
  Ending ending = Ending::Completed;
  int status = 200;            ///< the upstream's; 0 if none came
  std::optional<Usage> usage;  ///< as the server reported it, whole
  /// For a stream with no whole usage report: the output counted from its deltas, and the input if
  /// the server has told it (else zero). With neither this nor `usage` the reservation is kept.
  std::optional<Usage> seen;
  std::optional<Time> firstToken;      ///< when a stream's first output came
  std::optional<Duration> retryAfter;  ///< the wait that an upstream's 429, 503 or 529 stated
};

constexpr bool isOverloadStatus(int status) {
  return status == 429 || status == 503 || status == 529;
}

}  // namespace sluice
