#pragma once

// Asking the server how large a request's input is.

#include <optional>
#include <string>

#include "base/traffic.hpp"

namespace sluice::llm {

inline constexpr std::string_view kMessagesCountPath = "/v1/messages/count_tokens";
inline constexpr std::string_view kResponsesCountPath = "/v1/responses/input_tokens";
inline constexpr std::string_view kTokenizePath = "/tokenize";  ///< vLLM's and llama-server's

/// A JSON POST, authorised as the request itself would be.
struct CountCall {
  std::string_view path;  ///< from the server's root
  std::string body;
  std::int64_t unsentTokens = 0;  ///< what a server that counts bare text will not see
};

/// For a body that `meterRequest` accepted. Nothing if there is no text to ask about, as in a
/// prompt of token ids, whose local count is exact.
std::optional<CountCall> countCallFor(Endpoint endpoint, std::string_view body);

/// The request's input tokens, from the body of a 200 reply to `call`. Nothing if it has no count.
std::optional<std::int64_t> readCount(const CountCall& call, std::string_view reply);

}  // namespace sluice::llm
