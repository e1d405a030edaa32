#pragma once

#include "llm/reply/usage_report.hpp"

namespace sluice::llm {

/// What one event of a stream says, in any dialect.
struct StreamEvent {
  std::int64_t outputTokens = 0;  ///< counted from its text, reasoning and tool calls
  std::optional<UsageReport> usage;
  bool hasChoices = false;
  bool hasFinishReason = false;
  bool isLast = false;
  bool isError = false;
};

StreamEvent readStreamEvent(Endpoint endpoint, TokenizerKind tokenizer, JsonObject data);

}  // namespace sluice::llm
