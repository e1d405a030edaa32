#pragma once

#include "llm/body/input.hpp"

namespace sluice::llm {

struct BodyFacts {
  MeteredRequest request;       ///< but for its edited body
  std::int64_t textTokens = 0;  ///< the part of the input that is in the transcript
  bool hasPriority = false;
  bool hasStreamOptions = false;
};

/// Faults go to `checker`. If there is a `transcript`, it gets the input's text.
BodyFacts readBody(Endpoint endpoint, JsonObject body, const TokenizerChoice& tokenizerFor,
                   FieldChecker& checker, std::string* transcript = nullptr);

}  // namespace sluice::llm
