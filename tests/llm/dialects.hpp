#pragma once

#include <array>

#include "llm/request.hpp"
#include "llm/tokenizer.hpp"
#include "support/catch.hpp"

template <>
struct Catch::StringMaker<sluice::Usage> {
  static std::string convert(const sluice::Usage& usage) {
    return "{input " + std::to_string(usage.input) + ", output " + std::to_string(usage.output) +
           ", cached " + std::to_string(usage.cachedInput) + ", written " +
           std::to_string(usage.cacheWrite) + "}";
  }
};

namespace sluice::llm {

inline constexpr std::array kStreamed = {Endpoint::Chat, Endpoint::Completions, Endpoint::Responses,
                                         Endpoint::Messages};
inline constexpr std::array kMetered = {Endpoint::Chat, Endpoint::Completions, Endpoint::Embeddings,
                                        Endpoint::Responses, Endpoint::Messages};

inline std::int64_t tokensIn(std::string_view text) {
  return countTokens(TokenizerKind::O200kBase, text);
}

/// A body whose input is "hello", followed by `more` members.
inline std::string helloBody(Endpoint endpoint, const std::string& more = "") {
  const std::string input = endpoint == Endpoint::Completions ? R"("prompt":"hello")"
                            : endpoint == Endpoint::Embeddings || endpoint == Endpoint::Responses
                                ? R"("input":"hello")"
                                : R"("messages":[{"role":"user","content":"hello"}])";
  return "{" + input + (more.empty() ? "" : ",") + more + "}";
}

inline auto tryMetering(Endpoint endpoint, std::string_view body) {
  return meterRequest(endpoint, body, [](std::string_view) { return TokenizerKind::O200kBase; });
}

inline MeteredRequest metered(Endpoint endpoint, std::string_view body) {
  auto result = tryMetering(endpoint, body);
  if (const auto* bad = std::get_if<BadRequest>(&result)) FAIL(bad->message);
  return std::get<MeteredRequest>(result);
}

inline BadRequest refused(Endpoint endpoint, std::string_view body) {
  auto result = tryMetering(endpoint, body);
  INFO(body.substr(0, 200));
  REQUIRE(std::holds_alternative<BadRequest>(result));
  return std::get<BadRequest>(result);
}

}  // namespace sluice::llm
