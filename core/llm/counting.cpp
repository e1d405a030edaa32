#include "llm/counting.hpp"

#include <algorithm>
#include <span>

#include "base/quote.hpp"
#include "base/utf8.hpp"
#include "llm/body/edit.hpp"

namespace sluice::llm {
namespace {

// The providers' counting calls refuse the fields that only generation takes.
constexpr auto kMessagesCountKeys = std::to_array<std::string_view>(
    {"model", "messages", "system", "tools", "tool_choice", "thinking", "output_config"});
constexpr auto kResponsesCountKeys = std::to_array<std::string_view>(
    {"model", "input", "instructions", "tools", "tool_choice", "text", "reasoning", "truncation",
     "previous_response_id", "conversation", "parallel_tool_calls"});
constexpr auto kChatTokenizeKeys = std::to_array<std::string_view>(
    {"model", "messages", "tools", "chat_template", "chat_template_kwargs"});
constexpr auto kTextTokenizeKeys = std::to_array<std::string_view>({"model"});

}  // namespace

std::optional<CountCall> countCallFor(Endpoint endpoint, std::string_view body) {
  const std::string_view text = withoutByteOrderMark(body);
  const JsonDocument document(text);
  if (!document.root()) return std::nullopt;
  const JsonObject root = *document.root();
  const auto only = [&](std::span<const std::string_view> keys, std::string_view added) {
    const auto keep = [keys](std::string_view key) { return std::ranges::count(keys, key) > 0; };
    return withMembers(text, root, keep, added);
  };
  if (endpoint == Endpoint::Messages)
    return CountCall{kMessagesCountPath, only(kMessagesCountKeys, "")};
  if (endpoint == Endpoint::Responses)
    return CountCall{kResponsesCountPath, only(kResponsesCountKeys, "")};

  std::string transcript;
  FieldChecker checker;
  const BodyFacts facts = readBody(
      endpoint, root, [](std::string_view) { return TokenizerKind::O200kBase; }, checker,
      &transcript);
  const std::int64_t unsent = facts.request.inputTokens - facts.textTokens;
  if (transcript.empty()) return std::nullopt;

  // One body suits both servers, as each ignores the other's fields.
  const std::string quoted = quote(transcript);
  const std::string forLlamaServer = R"("add_special":true,"content":)" + quoted;
  return CountCall{kTokenizePath,
                   endpoint == Endpoint::Chat
                       ? only(kChatTokenizeKeys, forLlamaServer)
                       : only(kTextTokenizeKeys, forLlamaServer + R"(,"prompt":)" + quoted),
                   unsent};
}

std::optional<std::int64_t> readCount(const CountCall& call, std::string_view reply) {
  const JsonDocument document(reply);
  if (!document.root()) return std::nullopt;
  const JsonObject root = *document.root();
  if (const auto number = as<Json>(root[call.path == kTokenizePath ? "count" : "input_tokens"])) {
    const std::optional<std::int64_t> count = wholeNumber(*number);
    return count >= 0 ? count : std::nullopt;
  }
  const auto tokens = as<JsonArray>(root["tokens"]);
  if (!tokens) return std::nullopt;
  return static_cast<std::int64_t>(tokens->size()) + call.unsentTokens;
}

}  // namespace sluice::llm
