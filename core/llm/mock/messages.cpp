#include "llm/mock/renderer.hpp"

namespace sluice::llm {
namespace {

std::string_view stopReasonOf(const MockFacts& facts) {
  return facts.hitCap ? R"("max_tokens")" : R"("end_turn")";
}

std::string messageObject(const MockFacts& facts, std::string_view content,
                          std::string_view stopReason, std::int64_t output) {
  return fmt::format(
      R"({{"id":"msg_{:016x}","type":"message","role":"assistant","model":{},"content":[{}],)"
      R"("stop_reason":{},"stop_sequence":null,"usage":{{"input_tokens":{},"output_tokens":{}}}}})",
      facts.id, facts.model, content, stopReason, facts.usage.input, output);
}

std::string plainMessage(const MockFacts& facts) {
  const std::string block =
      fmt::format(R"({{"type":"text","text":"{}"}})", mockText(facts.tokensEach));
  return messageObject(facts, block, stopReasonOf(facts), facts.usage.output);
}

void openMessage(const MockFacts& facts, std::string& out) {
  appendTypedEvent(out, "message_start", R"(,"message":)" + messageObject(facts, "", "null", 1));
  appendTypedEvent(out, "content_block_start",
                   R"(,"index":0,"content_block":{"type":"text","text":""})");
}

void appendMessageToken(const MockFacts& /*facts*/, std::int64_t position, std::string& out) {
  appendTypedEvent(
      out, "content_block_delta",
      fmt::format(R"(,"index":0,"delta":{{"type":"text_delta","text":"{}"}})", mockWord(position)));
}

void closeMessage(const MockFacts& facts, std::string& out) {
  appendTypedEvent(out, "content_block_stop", R"(,"index":0)");
  appendTypedEvent(out, "message_delta",
                   fmt::format(R"(,"delta":{{"stop_reason":{},"stop_sequence":null}},)"
                               R"("usage":{{"input_tokens":{},"output_tokens":{}}})",
                               stopReasonOf(facts), facts.usage.input, facts.usage.output));
  appendTypedEvent(out, "message_stop", "");
}

}  // namespace

const MockRenderer kMockMessages{plainMessage, openMessage, appendMessageToken, closeMessage};

}  // namespace sluice::llm
