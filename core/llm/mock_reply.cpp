#include "llm/mock_reply.hpp"

#include <algorithm>
#include <utility>

#include "base/quote.hpp"
#include "base/utf8.hpp"
#include "llm/counting.hpp"
#include "llm/json_document.hpp"
#include "llm/mock/renderer.hpp"

namespace sluice::llm {
namespace {

constexpr std::string_view kMockModel = "mock";
constexpr std::int64_t kMockDimensions = 256;
// OpenAI's own bounds.
constexpr std::int64_t kMockMaxDimensions = 3072;
constexpr std::int64_t kMockMaxPrompts = 2048;
constexpr std::int64_t kMockMaxChoices = 128;

const MockRenderer& rendererFor(Endpoint endpoint) {
  switch (endpoint) {
    case Endpoint::Completions: return kMockCompletions;
    case Endpoint::Responses: return kMockResponses;
    case Endpoint::Messages: return kMockMessages;
    default: return kMockChat;
  }
}

void readEmbeddingOptions(std::string_view body, MockFacts& facts) {
  facts.dimensions = kMockDimensions;
  const JsonDocument document(withoutByteOrderMark(body));
  if (!document.root()) return;
  const JsonObject root = *document.root();
  facts.wantsBase64 = as<std::string_view>(root["encoding_format"]) == "base64";
  if (const auto dimensions = as<std::int64_t>(root["dimensions"])) {
    facts.dimensions = std::clamp<std::int64_t>(*dimensions, 1, kMockMaxDimensions);
  }
}

Endpoint endpointCountedBy(std::string_view path, std::string_view body) {
  if (path == kMessagesCountPath) return Endpoint::Messages;
  if (path == kResponsesCountPath) return Endpoint::Responses;
  const JsonDocument document(withoutByteOrderMark(body));
  return document.root() && (*document.root())["messages"].is_array() ? Endpoint::Chat
                                                                      : Endpoint::Completions;
}

}  // namespace

MockReply::MockReply(Endpoint endpoint, const MeteredRequest& request, std::string_view body,
                     std::int64_t tokensEach, std::uint64_t id, Time created)
    : endpoint_(endpoint),
      facts_{
          .model = quote(request.model.empty() ? kMockModel : request.model),
          .id = id,
          .created = std::chrono::floor<std::chrono::seconds>(created.time_since_epoch()).count(),
          .usage = {.input = request.inputTokens}} {
  if (endpoint == Endpoint::Embeddings) {
    facts_.choices = request.prompts;
    readEmbeddingOptions(body, facts_);
    return;
  }
  facts_.choices = request.choices;
  facts_.tokensEach = tokensEach;
  facts_.usage.output = request.choices * tokensEach;
  facts_.hitCap = request.maxOutput && tokensEach >= *request.maxOutput;
  facts_.wantsUsageChunk = !request.hidesUsage;
}

std::string MockReply::plain() const {
  return endpoint_ == Endpoint::Embeddings ? mockEmbeddings(facts_)
                                           : rendererFor(endpoint_).plain(facts_);
}

void MockReply::streamTo(std::int64_t tokens, std::string& out) {
  const MockRenderer& renderer = rendererFor(endpoint_);
  if (!std::exchange(opened_, true)) renderer.open(facts_, out);
  for (; sent_ < std::min(tokens, facts_.tokensEach); ++sent_) renderer.token(facts_, sent_, out);
}

void MockReply::finishStream(std::string& out) {
  streamTo(facts_.tokensEach, out);
  rendererFor(endpoint_).close(facts_, out);
}

std::optional<BadRequest> mockRefusal(const MeteredRequest& request) {
  if (request.choices > kMockMaxChoices) {
    return BadRequest{"n",
                      fmt::format("The mock writes at most {} choices in all.", kMockMaxChoices)};
  }
  if (request.prompts > kMockMaxPrompts) {
    return BadRequest{"input",
                      fmt::format("The mock embeds at most {} inputs at once.", kMockMaxPrompts)};
  }
  return std::nullopt;
}

std::string mockModels() {
  return fmt::format(
      R"({{"object":"list","data":[{{"id":"{0}","object":"model","type":"model","created":0,)"
      R"("created_at":"1970-01-01T00:00:00Z","owned_by":"sluice","display_name":"Mock"}}],)"
      R"("has_more":false,"first_id":"{0}","last_id":"{0}"}})",
      kMockModel);
}

std::variant<std::string, BadRequest> mockCount(std::string_view path, std::string_view body) {
  const Endpoint endpoint = endpointCountedBy(path, body);
  const auto metered =
      meterRequest(endpoint, body, [](std::string_view) { return TokenizerKind::O200kBase; });
  if (const auto* bad = std::get_if<BadRequest>(&metered)) return *bad;
  const std::string_view start = endpoint == Endpoint::Messages ? R"("input_tokens")"
                                 : endpoint == Endpoint::Responses
                                     ? R"("object":"response.input_tokens","input_tokens")"
                                     : R"("count")";
  return fmt::format("{{{}:{}}}", start, std::get<MeteredRequest>(metered).inputTokens);
}

}  // namespace sluice::llm
