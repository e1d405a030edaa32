#include "llm/reply/usage_report.hpp"

#include <algorithm>

namespace sluice::llm {
namespace {

std::optional<std::int64_t> reportedCount(const simdjson::simdjson_result<Json>& field) {
  const auto value = as<Json>(field);
  const auto count = value ? wholeNumber(*value) : std::nullopt;
  return count >= 0 ? count : std::nullopt;
}

}  // namespace

Usage UsageReport::over(const Usage& earlier) const {
  Usage usage{.input = input.value_or(earlier.input),
              .output = output.value_or(earlier.output),
              .cachedInput = cachedInput.value_or(earlier.cachedInput),
              .cacheWrite = cacheWrite.value_or(earlier.cacheWrite)};
  if (cacheIsExtra) {
    usage.input = input.value_or(earlier.input - earlier.cachedInput - earlier.cacheWrite) +
                  usage.cachedInput + usage.cacheWrite;
  }
  usage.cachedInput = std::min(usage.cachedInput, usage.input);
  return usage;
}

UsageReport readUsageReport(Endpoint endpoint, JsonObject usage) {
  switch (endpoint) {
    case Endpoint::Messages:
      return {.input = reportedCount(usage["input_tokens"]),
              .output = reportedCount(usage["output_tokens"]),
              .cachedInput = reportedCount(usage["cache_read_input_tokens"]),
              .cacheWrite = reportedCount(usage["cache_creation_input_tokens"]),
              .cacheIsExtra = true};
    case Endpoint::Responses:
      return {.input = reportedCount(usage["input_tokens"]),
              .output = reportedCount(usage["output_tokens"]),
              .cachedInput = reportedCount(usage["input_tokens_details"]["cached_tokens"])};
    case Endpoint::Embeddings: {
      const auto prompt = reportedCount(usage["prompt_tokens"]);
      return {.input = prompt ? prompt : reportedCount(usage["total_tokens"]), .output = 0};
    }
    default:
      return {.input = reportedCount(usage["prompt_tokens"]),
              .output = reportedCount(usage["completion_tokens"]),
              .cachedInput = reportedCount(usage["prompt_tokens_details"]["cached_tokens"])};
  }
}

}  // namespace sluice::llm
