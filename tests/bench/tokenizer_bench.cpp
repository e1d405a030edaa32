// The CPU time of metering. With a vocabulary and a file, it counts the file once and prints JSON
// for tests/interop/speed.py. With only a file of prose, it times requests and replies made of it.

#include <ctime>
#include <iostream>
#include <vector>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/format.hpp"
#include "base/quote.hpp"
#include "llm/mock_reply.hpp"
#include "llm/stream_meter.hpp"
#include "llm/tokenizer.hpp"
#include "llm/usage.hpp"

namespace {

using namespace sluice;
using namespace sluice::llm;

template <class Work>
double cpuSecondsOf(Work work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void report(std::string_view what, double seconds, std::size_t times) {
  fmt::print("{:<52} {:>10.2f} us\n", what, seconds * 1e6 / static_cast<double>(times));
}

MeteredRequest metered(Endpoint endpoint, std::string_view body) {
  return std::get<MeteredRequest>(
      meterRequest(endpoint, body, [](std::string_view) { return TokenizerKind::O200kBase; }));
}

/// Each request has its own part of the text.
void timeRequests(std::string_view text, std::size_t bytesEach) {
  std::vector<std::string> bodies;
  for (; text.size() >= bytesEach; text.remove_prefix(bytesEach)) {
    bodies.push_back(fmt::format(
        R"({{"model":"gpt-4o","messages":[{{"role":"user","content":{}}}],"max_tokens":400}})",
        quote(text.substr(0, bytesEach))));
  }
  if (bodies.empty()) throw Error("the file is too short");
  std::int64_t tokens = 0;
  const double seconds = cpuSecondsOf([&] {
    for (const std::string& body : bodies) tokens += metered(Endpoint::Chat, body).inputTokens;
  });
  report(fmt::format("chat request of {} tokens", formatCount(tokens / std::ssize(bodies))),
         seconds, bodies.size());
}

void timeReplies(Endpoint endpoint) {
  constexpr std::size_t kTimes = 20'000;
  const MeteredRequest request{.inputTokens = 200, .stream = endpoint != Endpoint::Embeddings};
  const std::string plain = MockReply(endpoint, request, "{}", 200, 1, {}).plain();
  report(fmt::format("{}: usage of a plain reply", nameOf(endpoint)), cpuSecondsOf([&] {
           for (std::size_t i = 0; i < kTimes; ++i) replyUsage(endpoint, plain).value();
         }),
         kTimes);
  if (!request.stream) return;

  MockReply reply(endpoint, request, "{}", kTimes, 1, {});
  std::vector<std::string> events(kTimes);
  for (std::size_t i = 0; i < kTimes; ++i)
    reply.streamTo(static_cast<std::int64_t>(i) + 1, events[i]);
  StreamMeter meter(endpoint, TokenizerKind::O200kBase, true);
  std::string scratch;
  report(fmt::format("{}: streamed event", nameOf(endpoint)), cpuSecondsOf([&] {
           for (const std::string& event : events) meter.feed(event, scratch);
         }),
         kTimes);
}

void timeRuns(std::string_view name, std::string_view character) {
  for (const std::size_t megabytes : {1U, 10U}) {
    std::string text;
    while (text.size() < megabytes * 1'000'000) text += character;
    report(fmt::format("{} MB of {}, for each kB", megabytes, name),
           cpuSecondsOf([&] { countTokens(TokenizerKind::O200kBase, text); }), megabytes * 1000);
  }
}

void timeEverything(std::string_view prose) {
  timeRequests(prose.substr(0, prose.size() / 2), 780);
  timeRequests(prose.substr(prose.size() / 2), 200'000);
  for (const Endpoint endpoint : {Endpoint::Chat, Endpoint::Completions, Endpoint::Embeddings,
                                  Endpoint::Responses, Endpoint::Messages}) {
    timeReplies(endpoint);
  }
  timeRuns("one letter", "a");
  timeRuns("spaces", " ");
  timeRuns("one CJK character", "中");
}

}  // namespace

int main(int argc, char** argv) try {
  const auto vocabulary = argc == 3 ? fromName<TokenizerKind>(argv[1]) : std::nullopt;
  if (argc != 2 && !vocabulary) throw Error("usage: tokenizer_bench [VOCABULARY] FILE");
  const std::string text = readFile(argv[argc - 1]);
  if (!vocabulary) {
    timeEverything(text);
    return 0;
  }
  std::int64_t tokens = 0;
  const double seconds = cpuSecondsOf([&] { tokens = countTokens(*vocabulary, text); });
  fmt::print("{{\"tokens\":{},\"seconds\":{}}}\n", tokens, seconds);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
