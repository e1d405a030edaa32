#include "dialects.hpp"
#include "llm/errors.hpp"
#include "llm/stream_meter.hpp"
#include "llm/usage.hpp"

namespace sluice::llm {
namespace {

using enum Endpoint;
using StreamState = StreamMeter::State;

/// "Hello" and " world" from a server that says it used 25 tokens, 10 of them cached, and wrote 15.
struct Recording {
  std::string output;
  std::string usage;
  std::string ending;

  std::string whole() const { return output + usage + ending; }
};

constexpr Usage kRecordedUsage{.input = 25, .output = 15, .cachedInput = 10};

std::string dataEvent(const std::string& data) {
  return "data: " + data + "\n\n";
}

std::string typedEvent(const std::string& type, const std::string& more = "") {
  return "event: " + type + "\n" +
         dataEvent(R"({"type":")" + type + '"' + (more.empty() ? "" : ",") + more + "}");
}

std::string choiceEvent(const std::string& choice) {
  return dataEvent(R"({"choices":[{"index":0,)" + choice +
                   R"(}],"usage":null,"obfuscation":"x7Qp zz"})");
}

Recording recordingOf(Endpoint endpoint) {
  if (endpoint == Responses) {
    return {
        typedEvent("response.created", R"("response":{"usage":null})") +
            typedEvent("response.output_text.delta", R"("delta":"Hello")") +
            typedEvent("response.output_text.delta", R"("delta":" world")") +
            typedEvent("response.output_text.done", R"("text":"Hello world")"),
        typedEvent(
            "response.completed",
            R"("response":{"usage":{"input_tokens":25,"output_tokens":15,"input_tokens_details":{"cached_tokens":10}}})")};
  }
  if (endpoint == Messages) {
    return {
        typedEvent(
            "message_start",
            R"("message":{"usage":{"input_tokens":15,"cache_read_input_tokens":10,"output_tokens":1}})") +
            typedEvent("ping") +
            typedEvent("content_block_delta", R"("delta":{"type":"text_delta","text":"Hello"})") +
            typedEvent("content_block_delta", R"("delta":{"type":"text_delta","text":" world"})"),
        typedEvent(
            "message_delta",
            R"("usage":{"input_tokens":15,"cache_read_input_tokens":null,"output_tokens":15})"),
        typedEvent("message_stop")};
  }
  const auto text = [&](const std::string& word) {
    return choiceEvent(endpoint == Chat
                           ? R"("delta":{"role":"assistant","content":")" + word + R"("})"
                           : R"("text":")" + word + '"');
  };
  return {
      ": keep-alive\n\n" + dataEvent(R"({"choices":[],"prompt_filter_results":[]})") +
          text("Hello") + text(" world"),
      dataEvent(
          R"({"choices":[],"usage":{"prompt_tokens":25,"completion_tokens":15,"prompt_tokens_details":{"cached_tokens":10}}})"),
      dataEvent("[DONE]")};
}

std::string withLineEnds(std::string_view text, std::string_view lineEnd) {
  std::string out;
  for (const char& c : text) out += c == '\n' ? lineEnd : std::string_view(&c, 1);
  return out;
}

/// A meter, and what it has passed on.
struct MeteredStream {
  explicit MeteredStream(Endpoint endpoint, bool hidesUsage = false)
      : meter(endpoint, TokenizerKind::O200kBase, hidesUsage) {}

  void feed(const std::string& bytes) {
    std::string scratch = "another stream's bytes";
    passed += meter.feed(bytes, scratch);
  }
  void finish() {
    std::string scratch;
    passed += meter.finish(scratch);
  }

  StreamMeter meter;
  std::string passed;
};

TEST_CASE("a stream cut at any byte gives the same bytes and usage, with LF or CRLF") {
  const Endpoint endpoint = GENERATE(from_range(kStreamed));
  const std::string lineEnd = GENERATE("\n", "\r\n");
  const bool hides = GENERATE(false, true) && (endpoint == Chat || endpoint == Completions);
  const Recording recording = recordingOf(endpoint);
  const std::string sent = withLineEnds(recording.whole(), lineEnd);
  const std::string expected =
      hides ? withLineEnds(recording.output + recording.ending, lineEnd) : sent;
  const auto check = [&](const MeteredStream& stream) {
    REQUIRE(stream.passed == expected);
    REQUIRE(stream.meter.usage().value() == kRecordedUsage);
    REQUIRE(stream.meter.state() == StreamState::Finished);
  };
  MeteredStream byteByByte(endpoint, hides);
  for (std::size_t cut = 0; cut < sent.size(); ++cut) {
    byteByByte.feed(sent.substr(cut, 1));
    MeteredStream halves(endpoint, hides);
    halves.feed(sent.substr(0, cut));
    halves.feed(sent.substr(cut));
    check(halves);
  }
  check(byteByByte);
}

TEST_CASE("whole events pass at once and are not copied") {
  const std::string events = recordingOf(Chat).output;
  StreamMeter meter(Chat, TokenizerKind::O200kBase, true);
  std::string scratch;
  const std::string_view passed = meter.feed(events, scratch);
  CHECK(static_cast<const void*>(passed.data()) == events.data());
  CHECK(passed.size() == events.size());
}

TEST_CASE("a stream that stops short of its usage has seen its output, and has not finished") {
  const Endpoint endpoint = GENERATE(from_range(kStreamed));
  const Recording recording = recordingOf(endpoint);
  MeteredStream stream(endpoint);
  stream.feed(recording.output + recording.usage.substr(0, recording.usage.size() - 4));
  stream.finish();
  CHECK(stream.passed == recording.output);
  CHECK(stream.meter.state() == StreamState::Open);
  CHECK_FALSE(stream.meter.usage());
  CHECK(stream.meter.seen().output == 2);
  CHECK(stream.meter.seen().input == (endpoint == Messages ? 25 : 0));
}

TEST_CASE("a last event may lack its blank line") {
  const Endpoint endpoint = GENERATE(from_range(kStreamed));
  const std::string whole = recordingOf(endpoint).whole();
  MeteredStream stream(endpoint);
  stream.feed(whole.substr(0, whole.size() - GENERATE(1U, 2U)));
  stream.finish();
  CHECK(stream.passed == whole);
  CHECK(stream.meter.state() == StreamState::Finished);
  CHECK(stream.meter.usage().value() == kRecordedUsage);
}

TEST_CASE("a chat stream may end on its finish reason") {
  MeteredStream stream(Chat);
  stream.feed(choiceEvent(R"("delta":{"content":"Hi"},"finish_reason":"stop")"));
  CHECK(stream.meter.state() == StreamState::Open);
  stream.finish();
  CHECK(stream.meter.state() == StreamState::Finished);
  CHECK_FALSE(stream.meter.usage());
}

TEST_CASE("tool calls and reasoning are output, and ids, signatures and sound are not") {
  const auto [endpoint, event, tokens] = GENERATE(table<Endpoint, std::string, int>({
      {Chat, choiceEvent(R"("delta":{"role":"assistant","content":""})"), 0},
      {Chat,
       choiceEvent(
           R"("delta":{"tool_calls":[{"id":"call_1","type":"function","function":{"name":"find","arguments":"one two"}}]})"),
       3},
      {Chat, choiceEvent(R"("delta":{"reasoning":"one two","reasoning_content":"one two"})"), 2},
      {Chat, choiceEvent(R"("delta":{"audio":{"data":"UklGRg==","transcript":"one"}})"), 1},
      {Chat, choiceEvent(R"("delta":{"content":"\ud83d"})"), 1},
      {Chat, "data:{\"choices\":[{\"delta\":\ndata: {\"content\":\"one\"}}]}\n\n", 1},
      {Chat, dataEvent("not JSON"), 0},
      {Responses, typedEvent("response.function_call_arguments.delta", R"("delta":"one two")"), 2},
      {Responses, typedEvent("response.reasoning_summary_text.delta", R"("delta":"one two")"), 2},
      {Responses, typedEvent("response.audio.delta", R"("delta":"UklGRg==")"), 0},
      {Messages,
       typedEvent("message_start", R"("message":{"usage":{"input_tokens":5,"output_tokens":1}})"),
       0},
      {Messages,
       typedEvent("content_block_start",
                  R"("content_block":{"id":"toolu_1","name":"find","input":{}})"),
       1},
      {Messages, typedEvent("content_block_delta", R"("delta":{"partial_json":"one two"})"), 2},
      {Messages, typedEvent("content_block_delta", R"("delta":{"thinking":"one two"})"), 2},
      {Messages, typedEvent("content_block_delta", R"("delta":{"signature":"UklGRg=="})"), 0},
  }));
  MeteredStream stream(endpoint);
  stream.feed(event);
  CHECK(stream.passed == event);
  CHECK(stream.meter.seen().output == tokens);
}

TEST_CASE("Messages' counts are running totals") {
  MeteredStream stream(Messages);
  stream.feed(
      typedEvent("message_start", R"("message":{"usage":{"input_tokens":25,"output_tokens":1}})") +
      typedEvent("message_delta", R"("usage":{"output_tokens":9})"));
  CHECK(stream.meter.usage().value().total() == 34);
  stream.feed(typedEvent("content_block_delta", R"("delta":{"text":"more"})"));
  CHECK_FALSE(stream.meter.usage());
  stream.feed(typedEvent("message_delta", R"("usage":{"input_tokens":25,"output_tokens":15})"));
  CHECK(stream.meter.usage().value().total() == 40);
}

TEST_CASE("usage beside a choice is read, and the choice is not hidden") {
  const std::string last = dataEvent(
      R"({"choices":[{"text":"a","finish_reason":"length"}],"usage":{"prompt_tokens":3,"completion_tokens":9}})");
  MeteredStream stream(Completions, true);
  stream.feed(last);
  CHECK(stream.passed == last);
  CHECK(stream.meter.usage().value() == Usage{.input = 3, .output = 9});
}

TEST_CASE("a usage chunk with an empty choice is hidden too") {
  const std::string last = choiceEvent(R"("delta":{"content":"Hi"},"finish_reason":"stop")");
  MeteredStream stream(Chat, true);
  stream.feed(
      last +
      dataEvent(R"({"choices":[{"delta":{}}],"usage":{"prompt_tokens":3,"completion_tokens":1}})"));
  CHECK(stream.passed == last);
  CHECK(stream.meter.usage().value().total() == 4);
}

TEST_CASE("a usage chunk of zeros is no report") {
  MeteredStream stream(Chat);
  stream.feed(recordingOf(Chat).output +
              dataEvent(R"({"choices":[],"usage":{"prompt_tokens":0,"completion_tokens":0}})"));
  CHECK_FALSE(stream.meter.usage());
  CHECK(stream.meter.seen().output == 2);
}

TEST_CASE("an error event is passed on, and the stream has failed") {
  const Endpoint endpoint = GENERATE(from_range(kStreamed));
  const Recording recording = recordingOf(endpoint);
  const std::string sent =
      recording.output + errorEvent(endpoint, {502, "lost\n\nit"}) + recording.ending;
  MeteredStream stream(endpoint);
  stream.feed(sent);
  CHECK(stream.passed == sent);
  CHECK(stream.meter.state() == StreamState::Failed);
}

TEST_CASE("a response that fails or is incomplete still reports its usage") {
  const auto [type, state] = GENERATE(table<std::string, StreamState>(
      {{"response.failed", StreamState::Failed}, {"response.incomplete", StreamState::Finished}}));
  const std::string event =
      typedEvent(type, R"("response":{"output":")" + std::string(3'000'000, 'a') +
                           R"(","usage":{"input_tokens":4,"output_tokens":6}})");
  MeteredStream stream(Responses);
  for (std::size_t at = 0; at < event.size(); at += 1000) stream.feed(event.substr(at, 1000));
  CHECK(stream.passed.size() == event.size());
  CHECK(stream.meter.state() == state);
  CHECK(stream.meter.usage().value().total() == 10);
}

TEST_CASE("an event that never ends is given up at the bound") {
  MeteredStream stream(Chat);
  stream.feed(std::string(kMaxEventBytes, 'a'));
  CHECK(stream.meter.state() == StreamState::Open);
  stream.feed("a");
  CHECK(stream.meter.state() == StreamState::Oversized);
  stream.feed("\n\n" + dataEvent("[DONE]"));
  stream.finish();
  CHECK(stream.passed.empty());
  CHECK(stream.meter.state() == StreamState::Oversized);
}

TEST_CASE("a plain reply's usage is read, wherever it stands") {
  const auto [endpoint, usage, expected] = GENERATE(table<Endpoint, std::string, Usage>({
      {Chat,
       R"({"prompt_tokens":25,"completion_tokens":15,"prompt_tokens_details":{"cached_tokens":10}})",
       kRecordedUsage},
      {Chat,
       R"({"prompt_tokens":5,"completion_tokens":0,"prompt_tokens_details":{"cached_tokens":9}})",
       {5, 0, 5}},
      {Completions,
       R"({"prompt_tokens":25,"completion_tokens":15,"prompt_tokens_details":null})",
       {25, 15}},
      {Embeddings, R"({"prompt_tokens":8,"total_tokens":8})", {8, 0}},
      {Responses,
       R"({"input_tokens":25,"output_tokens":15,"input_tokens_details":{"cached_tokens":10}})",
       kRecordedUsage},
      {Messages,
       R"({"input_tokens":5,"output_tokens":15,"cache_read_input_tokens":10,"cache_creation_input_tokens":20})",
       {35, 15, 10, 20}},
  }));
  const std::string fake =
      R"({"prompt_tokens":1,"completion_tokens":1,"input_tokens":1,"output_tokens":1})";
  const std::string after =
      GENERATE_COPY(std::string(), R"(,"text":")" + std::string(5000, 'a') + '"',
                    R"(,"input":{"usage":)" + fake + "}", R"(,"a\"usage":)" + fake,
                    std::string(R"(,"text":"usage")"));
  CHECK(replyUsage(endpoint, R"({"id":"1","usage":)" + usage + after + "}").value() == expected);
}

TEST_CASE("usage that cannot be read is unknown, not zero") {
  const Endpoint endpoint = GENERATE(from_range(kMetered));
  const std::string body = GENERATE(
      "", "<html>", "{}", R"({"usage":null})", R"({"usage":{}})",
      R"({"usage":{"prompt_tokens":0,"completion_tokens":0,"input_tokens":0,"output_tokens":0}})",
      R"({"usage":{"prompt_tokens":-5,"completion_tokens":9,"input_tokens":5,"output_tokens":"9"}})");
  CHECK_FALSE(replyUsage(endpoint, body));
}

}  // namespace
}  // namespace sluice::llm
