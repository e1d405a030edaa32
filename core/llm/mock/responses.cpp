#include "llm/mock/renderer.hpp"

namespace sluice::llm {
namespace {

constexpr std::int64_t kEventsBeforeTokens = 4;

std::string_view finalStatusOf(const MockFacts& facts) {
  return facts.hitCap ? "incomplete" : "completed";
}

std::string outputPart(std::string_view text) {
  return fmt::format(R"({{"type":"output_text","text":"{}","annotations":[]}})", text);
}

std::string outputItem(const MockFacts& facts, std::string_view status, std::string_view part) {
  return fmt::format(
      R"({{"id":"msg_{:016x}","type":"message","role":"assistant","status":"{}","content":[{}]}})",
      facts.id, status, part);
}

std::string responseObject(const MockFacts& facts, std::string_view status, std::string_view item,
                           std::string_view usage) {
  return fmt::format(
      R"({{"id":"resp_{:016x}","object":"response","created_at":{},"model":{},"status":"{}",)"
      R"("error":null,"incomplete_details":{},"output":[{}],"parallel_tool_calls":true,)"
      R"("tool_choice":"auto","tools":[],"usage":{}}})",
      facts.id, facts.created, facts.model, status,
      status == "incomplete" ? R"({"reason":"max_output_tokens"})" : "null", item, usage);
}

std::string plainResponse(const MockFacts& facts) {
  const std::string_view status = finalStatusOf(facts);
  return responseObject(
      facts, status, outputItem(facts, status, outputPart(mockText(facts.tokensEach))),
      fmt::format(R"({{"input_tokens":{},"input_tokens_details":{{"cached_tokens":0}},)"
                  R"("output_tokens":{},"output_tokens_details":{{"reasoning_tokens":0}},)"
                  R"("total_tokens":{}}})",
                  facts.usage.input, facts.usage.output, facts.usage.total()));
}

/// Writes events with rising sequence numbers, about the response, its one item or that one's part.
struct ResponseEvents {
  const MockFacts& facts;
  std::string& out;
  std::int64_t sequence;

  void add(std::string_view type, std::string_view members) {
    appendTypedEvent(out, type, fmt::format(R"(,"sequence_number":{},{})", sequence++, members));
  }
  void aboutItem(std::string_view type, std::string_view item) {
    add(type, fmt::format(R"("output_index":0,"item":{})", item));
  }
  void aboutPart(std::string_view type, std::string_view members) {
    add(type, fmt::format(R"("item_id":"msg_{:016x}","output_index":0,"content_index":0,{})",
                          facts.id, members));
  }
};

void openResponse(const MockFacts& facts, std::string& out) {
  ResponseEvents events{facts, out, 0};
  const std::string response = R"("response":)" + responseObject(facts, "in_progress", "", "null");
  events.add("response.created", response);
  events.add("response.in_progress", response);
  events.aboutItem("response.output_item.added", outputItem(facts, "in_progress", ""));
  events.aboutPart("response.content_part.added", R"("part":)" + outputPart(""));
}

void appendResponseToken(const MockFacts& facts, std::int64_t position, std::string& out) {
  ResponseEvents{facts, out, kEventsBeforeTokens + position}.aboutPart(
      "response.output_text.delta",
      fmt::format(R"("delta":"{}","logprobs":[])", mockWord(position)));
}

void closeResponse(const MockFacts& facts, std::string& out) {
  ResponseEvents events{facts, out, kEventsBeforeTokens + facts.tokensEach};
  const std::string text = mockText(facts.tokensEach);
  const std::string part = outputPart(text);
  events.aboutPart("response.output_text.done", fmt::format(R"("text":"{}","logprobs":[])", text));
  events.aboutPart("response.content_part.done", R"("part":)" + part);
  events.aboutItem("response.output_item.done", outputItem(facts, finalStatusOf(facts), part));
  events.add(fmt::format("response.{}", finalStatusOf(facts)),
             R"("response":)" + plainResponse(facts));
}

}  // namespace

const MockRenderer kMockResponses{plainResponse, openResponse, appendResponseToken, closeResponse};

}  // namespace sluice::llm
