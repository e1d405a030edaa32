#include "llm/reply/event.hpp"

#include <algorithm>

#include "llm/tokenizer.hpp"

namespace sluice::llm {
namespace {

/// Keys that hold or lead to what the model wrote, as against ids, signatures and sound.
constexpr auto kOutputKeys = std::to_array<std::string_view>(
    {"content", "text", "thinking", "partial_json", "tool_calls", "function", "function_call",
     "name", "arguments", "custom", "input", "refusal", "audio", "transcript"});

std::int64_t outputTokensIn(Json value, TokenizerKind tokenizer) {
  if (const auto text = as<std::string_view>(value)) return countTokens(tokenizer, *text);
  std::int64_t tokens = 0;
  std::int64_t reasoning = 0;
  if (const auto object = as<JsonObject>(value)) {
    for (const auto& [key, member] : *object) {
      if (std::ranges::find(kOutputKeys, key) != kOutputKeys.end()) {
        tokens += outputTokensIn(member, tokenizer);
      } else if (key.starts_with("reasoning")) {
        // A server may send the same reasoning under several names.
        reasoning = std::max(reasoning, outputTokensIn(member, tokenizer));
      }
    }
  } else if (const auto list = as<JsonArray>(value)) {
    for (const Json element : *list) tokens += outputTokensIn(element, tokenizer);
  }
  return tokens + reasoning;
}

std::optional<UsageReport> reportIn(Endpoint endpoint,
                                    const simdjson::simdjson_result<Json>& usage) {
  const auto object = as<JsonObject>(usage);
  return object ? std::optional(readUsageReport(endpoint, *object)) : std::nullopt;
}

void readChoice(JsonObject choice, TokenizerKind tokenizer, StreamEvent& event) {
  for (const auto& [key, value] : choice) {
    if (key == "delta" || key == "text") {
      event.outputTokens += outputTokensIn(value, tokenizer);
    } else if (key == "finish_reason" && !as<std::string_view>(value).value_or("").empty()) {
      event.hasFinishReason = true;
    }
  }
}

StreamEvent readChunk(Endpoint endpoint, TokenizerKind tokenizer, JsonObject data) {
  StreamEvent event;
  for (const auto& [key, value] : data) {
    if (key == "choices") {
      const auto choices = as<JsonArray>(value);
      if (!choices) continue;
      for (const Json choice : *choices) {
        event.hasChoices = true;
        if (const auto object = as<JsonObject>(choice)) readChoice(*object, tokenizer, event);
      }
    } else if (key == "usage") {
      event.usage = reportIn(endpoint, Json(value));
    } else if (key == "error") {
      event.isError = !value.is_null();
    }
  }
  return event;
}

StreamEvent readResponsesEvent(TokenizerKind tokenizer, JsonObject data) {
  const std::string_view type = as<std::string_view>(data["type"]).value_or("");
  StreamEvent event;
  if (type.ends_with(".delta")) {
    const auto delta = as<Json>(data["delta"]);
    if (delta && !type.ends_with("audio.delta"))
      event.outputTokens = outputTokensIn(*delta, tokenizer);
    return event;
  }
  event.isLast = type == "response.completed" || type == "response.incomplete";
  event.isError = type == "response.failed" || type == "error" || data["error"].is_object();
  if (event.isLast || event.isError)
    event.usage = reportIn(Endpoint::Responses, data["response"]["usage"]);
  return event;
}

StreamEvent readMessagesEvent(TokenizerKind tokenizer, JsonObject data) {
  const std::string_view type = as<std::string_view>(data["type"]).value_or("");
  StreamEvent event;
  if (type == "content_block_delta" || type == "content_block_start") {
    const auto output = as<Json>(data[type == "content_block_delta" ? "delta" : "content_block"]);
    if (output) event.outputTokens = outputTokensIn(*output, tokenizer);
  } else if (type == "message_start") {
    event.usage = reportIn(Endpoint::Messages, data["message"]["usage"]);
    if (event.usage) event.usage->output.reset();  // a placeholder, before any output
  } else if (type == "message_delta") {
    event.usage = reportIn(Endpoint::Messages, data["usage"]);
  } else {
    event.isLast = type == "message_stop";
    event.isError = type == "error" || data["error"].is_object();
  }
  return event;
}

}  // namespace

StreamEvent readStreamEvent(Endpoint endpoint, TokenizerKind tokenizer, JsonObject data) {
  switch (endpoint) {
    case Endpoint::Responses: return readResponsesEvent(tokenizer, data);
    case Endpoint::Messages: return readMessagesEvent(tokenizer, data);
    default: return readChunk(endpoint, tokenizer, data);
  }
}

}  // namespace sluice::llm
