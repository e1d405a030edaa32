#include "dialects.hpp"

#include <fmt/format.h>

#include "gateway/routes.hpp"
#include "llm/request.hpp"

namespace sluice::test {
namespace {

std::string bodyWithWords(const Ask& ask, std::int64_t words) {
  std::string text = "a";
  for (std::int64_t i = 1; i < words; ++i) text += " a";
  std::string body = fmt::format(R"({{{}"model":"{}",)", ask.fields, ask.model);
  if (ask.stream) body += R"("stream":true,)";
  if (ask.cap && ask.endpoint != Endpoint::Embeddings) {
    const char* name = ask.endpoint == Endpoint::Responses ? "max_output_tokens" : "max_tokens";
    body += fmt::format(R"("{}":{},)", name, *ask.cap);
  }
  switch (ask.endpoint) {
    case Endpoint::Completions: return fmt::format(R"({}"prompt":"{}"}})", body, text);
    case Endpoint::Embeddings:
    case Endpoint::Responses: return fmt::format(R"({}"input":"{}"}})", body, text);
    default: return fmt::format(R"({}"messages":[{{"role":"user","content":"{}"}}]}})", body, text);
  }
}

std::string usageField(Endpoint endpoint, const Usage& usage) {
  if (endpoint == Endpoint::Embeddings) {
    return fmt::format(R"("usage":{{"prompt_tokens":{0},"total_tokens":{0}}})", usage.input);
  }
  const bool isChatLike = endpoint == Endpoint::Chat || endpoint == Endpoint::Completions;
  return fmt::format(R"("usage":{{"{}_tokens":{},"{}_tokens":{}}})",
                     isChatLike ? "prompt" : "input", usage.input,
                     isChatLike ? "completion" : "output", usage.output);
}

std::string dataEvent(std::string_view json) {
  return fmt::format("data: {}\n\n", json);
}

std::string namedEvent(std::string_view type, std::string_view fields) {
  return fmt::format("event: {0}\ndata: {{\"type\":\"{0}\"{1}}}\n\n", type, fields);
}

}  // namespace

std::string Ask::body() const {
  const auto oneWord = llm::meterRequest(endpoint, bodyWithWords({endpoint}, 1),
                                         [](std::string_view) { return TokenizerKind::O200kBase; });
  return bodyWithWords(*this, input - std::get<llm::MeteredRequest>(oneWord).inputTokens + 1);
}

std::string plainReply(Endpoint endpoint, const Usage& usage) {
  return fmt::format(R"({{"id":"r",{}}})", usageField(endpoint, usage));
}

std::string Events::upTo(std::int64_t tokens) const {
  std::string text = opening;
  for (std::int64_t i = 0; i < tokens; ++i) text += token;
  return text;
}

Events eventsOf(Endpoint endpoint, const Usage& usage) {
  const std::string report = usageField(endpoint, usage);
  if (endpoint == Endpoint::Responses) {
    return {namedEvent("response.created", R"(,"response":{"usage":null})"),
            namedEvent("response.output_text.delta", R"(,"delta":" word")"),
            namedEvent("response.completed", R"(,"response":{)" + report + "}")};
  }
  if (endpoint == Endpoint::Messages) {
    return {namedEvent("message_start",
                       R"(,"message":{)" + usageField(endpoint, {usage.input, 1}) + "}"),
            namedEvent("content_block_delta", R"(,"delta":{"type":"text_delta","text":" word"})"),
            namedEvent("message_delta", R"(,"delta":{"stop_reason":"end_turn"},)" + report) +
                namedEvent("message_stop", "")};
  }
  return {"",
          dataEvent(endpoint == Endpoint::Chat ? R"({"choices":[{"delta":{"content":" word"}}]})"
                                               : R"({"choices":[{"text":" word"}]})"),
          dataEvent(R"({"choices":[{"finish_reason":"stop"}]})") +
              dataEvent(R"({"choices":[],)" + report + "}") + dataEvent("[DONE]")};
}

ScriptedServer::Script reporting(const Usage& usage) {
  return [usage](Wire& wire, const Message& request) {
    const std::string target = request.startLine.substr(request.startLine.find('/'));
    const Endpoint endpoint =
        gateway::meteredEndpointAt(target.substr(0, target.find_first_of("? ")))
            .value_or(Endpoint::Chat);
    if (request.body.find(R"("stream":true)") == std::string::npos) {
      wire.send(replyText(200, plainReply(endpoint, usage)));
      return;
    }
    const Events events = eventsOf(endpoint, usage);
    wire.send(std::string(kStreamHead) + chunkText(events.upTo(usage.output)) +
              chunkText(events.closing) + chunkText(""));
  };
}

ScriptedServer::Script dyingAfter(std::string bytes) {
  return [bytes = std::move(bytes)](Wire& wire, const Message&) {
    wire.send(bytes);
    wire.close();
  };
}

ScriptedServer::Script stallingAfter(std::string bytes) {
  return [bytes = std::move(bytes)](Wire& wire, const Message&) {
    wire.send(bytes);
    wire.awaitClose();
  };
}

}  // namespace sluice::test
