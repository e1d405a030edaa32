#pragma once

// The words that every layer uses for a request.

#include <array>
#include <cstdint>

#include "base/names.hpp"

namespace sluice {

/// The five metered endpoints, and the calls that are passed on under request and slot limits.
enum class Endpoint : std::uint8_t { Chat, Completions, Embeddings, Responses, Messages, Passed };
constexpr std::array<std::string_view, 6> namesOf(Endpoint) {
  return {"chat", "completions", "embeddings", "responses", "messages", "passed"};
}

/// Empty for `Passed`, which stands for many paths.
constexpr std::string_view pathOf(Endpoint endpoint) {
  constexpr std::array<std::string_view, 6> paths = {"/v1/chat/completions", "/v1/completions",
                                                     "/v1/embeddings",       "/v1/responses",
                                                     "/v1/messages",         ""};
  return paths[indexOf(endpoint)];
}

/// Highest first.
enum class Priority : std::uint8_t { Interactive, Standard, Batch };
constexpr std::array<std::string_view, 3> namesOf(Priority) {
  return {"interactive", "standard", "batch"};
}

template <class T>
using PerPriority = std::array<T, kCountOf<Priority>>;

enum class TokenizerKind : std::uint8_t { O200kBase, Cl100kBase, Upstream };
constexpr std::array<std::string_view, 3> namesOf(TokenizerKind) {
  return {"o200k_base", "cl100k_base", "upstream"};
}

/// Tokens, the same in every dialect: `input` includes `cachedInput` and `cacheWrite`.
struct Usage {
  std::int64_t input = 0;
  std::int64_t output = 0;
  std::int64_t cachedInput = 0;
  std::int64_t cacheWrite = 0;

  constexpr std::int64_t total() const { return input + output; }
  bool operator==(const Usage&) const = default;
};

/// Money is counted in whole nano-dollars.
inline constexpr std::int64_t kNanosPerUsd = 1'000'000'000;

/// No limit, count or charge is larger, so sums of them stay exact in Redis's doubles.
inline constexpr std::int64_t kMaxAmount = 2'000'000'000'000'000;

}  // namespace sluice
