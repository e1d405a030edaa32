// Chat and completions, which differ only in what a choice holds.

#include "llm/mock/renderer.hpp"

namespace sluice::llm {
namespace {

struct ChoicesDialect {
  std::string_view idPrefix;
  std::string_view plainObject;
  std::string_view chunkObject;
  std::string_view plainText;  ///< a format that takes the text
  std::string_view chunkText;  ///< likewise
  std::string_view firstChunk;
  std::string_view lastChunk;
};

constexpr ChoicesDialect kChatChoices{
    .idPrefix = "chatcmpl",
    .plainObject = "chat.completion",
    .chunkObject = "chat.completion.chunk",
    .plainText = R"("message":{{"role":"assistant","content":"{}","refusal":null}})",
    .chunkText = R"("delta":{{"content":"{}"}})",
    .firstChunk = R"("delta":{"role":"assistant","content":""})",
    .lastChunk = R"("delta":{})"};

constexpr ChoicesDialect kCompletionChoices{.idPrefix = "cmpl",
                                            .plainObject = "text_completion",
                                            .chunkObject = "text_completion",
                                            .plainText = R"("text":"{}")",
                                            .chunkText = R"("text":"{}")",
                                            .lastChunk = R"("text":"")"};

std::string_view finishReasonOf(const MockFacts& facts) {
  return facts.hitCap ? R"("length")" : R"("stop")";
}

void appendChoice(std::string& out, std::int64_t index, std::string_view holds,
                  std::string_view reason) {
  fmt::format_to(std::back_inserter(out), R"({{"index":{},{},"logprobs":null,"finish_reason":{}}})",
                 index, holds, reason);
}

void appendUsageAndClose(std::string& out, const Usage& usage) {
  fmt::format_to(std::back_inserter(out),
                 R"(],"usage":{{"prompt_tokens":{},"completion_tokens":{},"total_tokens":{}}}}})",
                 usage.input, usage.output, usage.total());
}

template <const ChoicesDialect& kDialect>
struct ChoicesRenderer {
  static void openChoices(std::string& out, const MockFacts& facts, std::string_view object) {
    fmt::format_to(std::back_inserter(out),
                   R"({{"id":"{}-{:016x}","object":"{}","created":{},"model":{},"choices":[)",
                   kDialect.idPrefix, facts.id, object, facts.created, facts.model);
  }

  static void appendChunks(std::string& out, const MockFacts& facts, std::string_view holds,
                           std::string_view reason = "null") {
    for (std::int64_t index = 0; index < facts.choices; ++index) {
      openChoices(out += "data: ", facts, kDialect.chunkObject);
      appendChoice(out, index, holds, reason);
      out += facts.wantsUsageChunk ? "],\"usage\":null}\n\n" : "]}\n\n";
    }
  }

  static std::string plain(const MockFacts& facts) {
    const std::string holds = fmt::format(kDialect.plainText, mockText(facts.tokensEach));
    std::string out;
    openChoices(out, facts, kDialect.plainObject);
    for (std::int64_t index = 0; index < facts.choices; ++index) {
      if (index > 0) out += ',';
      appendChoice(out, index, holds, finishReasonOf(facts));
    }
    appendUsageAndClose(out, facts.usage);
    return out;
  }

  static void open(const MockFacts& facts, std::string& out) {
    if (!kDialect.firstChunk.empty()) appendChunks(out, facts, kDialect.firstChunk);
  }

  static void token(const MockFacts& facts, std::int64_t position, std::string& out) {
    appendChunks(out, facts, fmt::format(kDialect.chunkText, mockWord(position)));
  }

  static void close(const MockFacts& facts, std::string& out) {
    appendChunks(out, facts, kDialect.lastChunk, finishReasonOf(facts));
    if (facts.wantsUsageChunk) {
      openChoices(out += "data: ", facts, kDialect.chunkObject);
      appendUsageAndClose(out, facts.usage);
      out += "\n\n";
    }
    out += "data: [DONE]\n\n";
  }

  static constexpr MockRenderer kRenderer{plain, open, token, close};
};

}  // namespace

const MockRenderer kMockChat = ChoicesRenderer<kChatChoices>::kRenderer;
const MockRenderer kMockCompletions = ChoicesRenderer<kCompletionChoices>::kRenderer;

}  // namespace sluice::llm
