#include <boost/json.hpp>

#include "dialects.hpp"
#include "llm/counting.hpp"
#include "llm/errors.hpp"
#include "llm/headers.hpp"
#include "llm/mock_reply.hpp"
#include "llm/stream_meter.hpp"
#include "llm/usage.hpp"

namespace sluice::llm {
namespace {

using enum Endpoint;

std::string quotaLines(Endpoint endpoint, const std::vector<QuotaReport>& reports) {
  std::string head;
  appendQuotaHeaders(head, endpoint, reports, Time(1'800'000'000s));
  return head;
}

MockReply mockFor(Endpoint endpoint, const std::string& body, std::int64_t tokens) {
  return {endpoint, metered(endpoint, body), body, tokens, 7, Time(1'800'000'000s)};
}

TEST_CASE("errors have the dialect's own shape") {
  CHECK(
      boost::json::parse(errorBody(Chat, {429, "Wait."})) ==
      boost::json::parse(
          R"({"error":{"message":"Wait.","type":"rate_limit_error","param":null,"code":"rate_limit_exceeded"}})"));
  CHECK(
      boost::json::parse(
          errorBody(Embeddings, {.status = 400, .message = "No.", .param = "input"})) ==
      boost::json::parse(
          R"({"error":{"message":"No.","type":"invalid_request_error","param":"input","code":null}})"));
  CHECK(boost::json::parse(errorBody(Messages, {429, "Wait."})) ==
        boost::json::parse(
            R"({"type":"error","error":{"type":"rate_limit_error","message":"Wait."}})"));
}

TEST_CASE("an error is valid JSON whatever bytes its message has") {
  const Endpoint endpoint = GENERATE(from_range(kMetered));
  const std::string message = std::string("\"\\\n\0", 4) + "é中\xff\xed\xa0\x80\xe4";
  CHECK(boost::json::parse(errorBody(endpoint, {403, message}))
            .at("error")
            .at("message")
            .as_string() == std::string("\"\\\n\0", 4) + "é中\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
}

TEST_CASE("quota headers come in OpenAI's and the IETF's forms") {
  CHECK(quotaLines(Chat, {{QuotaKind::Requests, "rpm", 30, 1min, 12, 1500ms},
                          {QuotaKind::Tokens, "tpm", 20'000, 1min, -5, 6min},
                          {QuotaKind::Concurrency, "a\"\r\n", 8, {}, 3}}) ==
        "x-ratelimit-limit-requests: 30\r\n"
        "x-ratelimit-remaining-requests: 12\r\n"
        "x-ratelimit-reset-requests: 1.5s\r\n"
        "x-ratelimit-limit-tokens: 20000\r\n"
        "x-ratelimit-remaining-tokens: 0\r\n"
        "x-ratelimit-reset-tokens: 6m0s\r\n"
        "RateLimit-Policy: \"rpm\";q=30;w=60, \"a\\\"??\";q=8;qu=\"concurrent-requests\"\r\n"
        "RateLimit: \"rpm\";r=12;t=2, \"a\\\"??\";r=3\r\n");
  CHECK(quotaLines(Chat, {}).empty());
}

TEST_CASE("a reset is a duration for OpenAI and an instant for Anthropic, never early") {
  const auto [wait, duration, instant] = GENERATE(
      table<Duration, std::string, std::string>({{0s, "0s", "2027-01-15T08:00:00Z"},
                                                 {11'001us, "12ms", "2027-01-15T08:00:01Z"},
                                                 {2005ms, "2.005s", "2027-01-15T08:00:03Z"},
                                                 {25h + 1s, "25h0m1s", "2027-01-16T09:00:01Z"}}));
  const std::string head = quotaLines(Messages, {{QuotaKind::Tokens, "tpm", 9, 1min, 4, wait}});
  CHECK_THAT(head, hasText("x-ratelimit-reset-tokens: " + duration + "\r\n"));
  CHECK_THAT(
      head,
      hasText("anthropic-ratelimit-tokens-limit: 9\r\nanthropic-ratelimit-tokens-remaining: 4\r\n"
              "anthropic-ratelimit-tokens-reset: " +
              instant + "\r\n"));
}

TEST_CASE("an upstream's quota headers are known in any letter case") {
  CHECK(isQuotaHeader("X-RateLimit-Remaining-Tokens"));
  CHECK(isQuotaHeader("anthropic-ratelimit-input-tokens-reset"));
  CHECK(isQuotaHeader("RateLimit"));
  CHECK_FALSE(isQuotaHeader("Retry-After"));
  CHECK_THAT(std::string(quotaHeaderNames()),
             hasText("x-ratelimit-reset-tokens, anthropic-ratelimit-tokens-reset"));
}

TEST_CASE("an upstream's key goes where its dialect or its setting says") {
  const auto [endpoint, name, line] = GENERATE(table<Endpoint, std::string, std::string>(
      {{Chat, "", "authorization: Bearer k\r\n"},
       {Messages, "", "x-api-key: k\r\n"},
       {Chat, "api-key", "api-key: k\r\n"},
       {Messages, "Authorization", "Authorization: Bearer k\r\n"}}));
  std::string head;
  appendUpstreamAuth(head, endpoint, name, "k");
  CHECK(head == line);
}

TEST_CASE("the mock reports what it writes, plain and streamed") {
  const Endpoint endpoint = GENERATE(from_range(kStreamed));
  const std::int64_t tokens = GENERATE(0, 1, 50);
  const std::string body = helloBody(
      endpoint, R"("model":"a\"b","n":2,"stream":true,"stream_options":{"include_usage":true})");
  MockReply reply = mockFor(endpoint, body, tokens);
  const std::int64_t choices = endpoint == Chat || endpoint == Completions ? 2 : 1;
  const Usage expected{.input = metered(endpoint, body).inputTokens, .output = choices * tokens};
  CHECK(reply.usage() == expected);
  CHECK(boost::json::parse(reply.plain()).at("model") == "a\"b");
  CHECK(replyUsage(endpoint, reply.plain()).value() == expected);

  StreamMeter meter(endpoint, TokenizerKind::O200kBase, false);
  std::string events;
  std::string scratch;
  reply.streamTo(tokens / 2, events);
  meter.feed(events, scratch);
  CHECK(meter.seen().output == choices * (tokens / 2));
  events.clear();
  reply.finishStream(events);
  meter.feed(events, scratch);
  CHECK(meter.usage().value() == expected);
  CHECK(meter.seen() == expected);
  CHECK(meter.state() == StreamMeter::State::Finished);
}

TEST_CASE("the mock's text has as many tokens as it says, and says why it stopped") {
  for (std::int64_t tokens = 1; tokens <= 50; ++tokens) {
    const auto choice =
        boost::json::parse(mockFor(Completions, R"({"max_tokens":50})", tokens).plain())
            .at("choices")
            .at(0);
    CHECK(tokensIn(choice.at("text").as_string()) == tokens);
    CHECK(countTokens(TokenizerKind::Cl100kBase, choice.at("text").as_string()) == tokens);
    CHECK(choice.at("finish_reason") == (tokens == 50 ? "length" : "stop"));
  }
}

TEST_CASE("the mock sends a usage chunk only when asked") {
  std::string events;
  mockFor(Chat, helloBody(Chat, R"("stream":true)"), 3).finishStream(events);
  CHECK_THAT(events, !hasText("usage"));
}

TEST_CASE("the mock embeds each input, as numbers or in base64") {
  const std::string plain = mockFor(Embeddings, R"({"input":["a","b"],"dimensions":4})", 0).plain();
  CHECK(boost::json::parse(plain).at("data").at(1).at("embedding").as_array().size() == 4);
  CHECK(replyUsage(Embeddings, plain).value() == Usage{.input = 2});
  const auto packed = boost::json::parse(
      mockFor(Embeddings, R"({"input":"a","dimensions":1,"encoding_format":"base64"})", 0).plain());
  const auto& one = packed.at("data").at(0).at("embedding");
  CHECK((one == "AACAPw==" || one == "AACAvw=="));  // 1.0f and -1.0f
}

TEST_CASE("the mock bounds its replies, and lists its model") {
  CHECK_FALSE(mockRefusal(metered(Chat, R"({"n":128})")));
  CHECK(mockRefusal(metered(Chat, R"({"n":129})")).value().field == "n");
  CHECK(boost::json::parse(mockModels()).at("data").at(0).at("id") == "mock");
}

TEST_CASE("the mock answers every counting call with the input that it would report") {
  const Endpoint endpoint = GENERATE(from_range(kMetered));
  const CountCall call = countCallFor(endpoint, helloBody(endpoint)).value();
  CHECK(readCount(call, std::get<std::string>(mockCount(call.path, call.body))) ==
        mockFor(endpoint, helloBody(endpoint), 1).usage().input);
}

}  // namespace
}  // namespace sluice::llm
