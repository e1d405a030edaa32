// bench_upstream PORT [CERTIFICATE KEY]
// An inference server that takes next to no CPU. Every reply has 200 tokens in and 50 out, and the
// request's `x-play` header says how it is given:
//   (none)  whole               events  as a stream, all at once
//   paced   a token each tick   slow    a token every tenth tick, for as long as the client stays
//   error   a 500               cut     half a stream             stall   never
// GET /tokens tells how many tokens it has given, in whole replies, to requests with `x-tally`.

#include <algorithm>
#include <list>

#include "gateway/rejection.hpp"
#include "gateway/routes.hpp"
#include "llm/mock_reply.hpp"
#include "net/listener.hpp"

namespace sluice {
namespace {

constexpr Usage kUsage{200, 50};
constexpr Duration kTick = 10ms;
constexpr std::string_view kEvents = "content-type: text/event-stream\r\n";

/// One endpoint's reply, rendered once.
struct Canned {
  std::string plain;
  std::vector<std::string> events;  ///< one for each token, then the closing ones
  std::string allEvents;
};

Canned cannedFor(Endpoint endpoint) {
  const llm::MeteredRequest request{.model = "gpt-4o", .inputTokens = kUsage.input, .stream = true};
  const bool isEmbedding = endpoint == Endpoint::Embeddings;
  llm::MockReply reply(endpoint, request, R"({"stream_options":{"include_usage":true}})",
                       isEmbedding ? 0 : kUsage.output, 1, realNow());
  Canned canned{reply.plain()};
  if (isEmbedding) return canned;
  for (std::int64_t i = 1; i <= kUsage.output; ++i) reply.streamTo(i, canned.events.emplace_back());
  reply.finishStream(canned.events.emplace_back());
  for (const std::string& event : canned.events) canned.allEvents += event;
  return canned;
}

class Backend {
public:
  explicit Backend(net::Loop& loop) : loop_(loop) {
    for (std::size_t i = 0; i < canned_.size(); ++i)
      canned_[i] = cannedFor(static_cast<Endpoint>(i));
  }

  void serve(const net::HttpRequest& request, const net::Responder& responder) {
    const auto endpoint = gateway::meteredEndpointAt(request.path());
    if (!endpoint) return responder.send(200, "", std::to_string(tallied_));
    const Canned& canned = canned_[indexOf(*endpoint)];
    const std::string_view play = request.headers.get("x-play");
    const std::int64_t worth = request.headers.find("x-tally") ? kUsage.total() : 0;
    if (play == "stall") return;
    if (play == "error") return gateway::reject(responder, *endpoint, {500, "As asked."});
    if (play.empty() || play == "events") {
      tallied_ += worth;
      if (play.empty()) return responder.send(200, gateway::kJsonType, canned.plain);
      return responder.send(200, kEvents, canned.allEvents);
    }
    responder.start(200, kEvents, canned.events[0]);
    if (play == "cut") return responder.abort();
    if (streams_.empty()) loop_.after(kTick, [this] { tick(); });
    streams_.push_back({responder, &canned, worth, play == "slow", opened_++});
  }

private:
  struct Stream {
    net::Responder responder;
    const Canned* canned;
    std::int64_t worth;
    bool slow;
    std::size_t phase;  ///< spreads the slow streams over the ticks
    std::size_t sent = 1;
  };

  void tick() {
    ++ticks_;
    for (Stream& stream : streams_) advance(stream);
    streams_.remove_if([](const Stream& stream) { return !stream.responder.isOpen(); });
    if (!streams_.empty()) loop_.after(kTick, [this] { tick(); });
  }

  void advance(Stream& stream) {
    const std::vector<std::string>& events = stream.canned->events;
    if (stream.slow) {
      if ((ticks_ + stream.phase) % 10 != 0) return;
      stream.responder.write(events[1 + stream.sent++ % (events.size() - 2)]);
    } else if (stream.sent + 1 < events.size()) {
      stream.responder.write(events[stream.sent++]);
    } else if (stream.responder.isOpen()) {
      tallied_ += stream.worth;
      stream.responder.end(events.back());
    }
  }

  net::Loop& loop_;
  std::array<Canned, 5> canned_;
  std::list<Stream> streams_;
  std::size_t opened_ = 0;
  std::size_t ticks_ = 0;
  std::int64_t tallied_ = 0;
};

}  // namespace
}  // namespace sluice

int main(int count, char** arguments) {
  using namespace sluice;
  if (count != 2 && count != 4) return 2;
  net::raiseDescriptorLimit();
  net::Loop loop;
  Backend backend(loop);
  net::ServerOptions options;
  if (count == 4) options.tls = net::TlsContext::server(arguments[2], arguments[3]);
  net::HttpServer server(loop, options, std::bind_front(&Backend::serve, &backend));
  server.listen(parseAddress(arguments[1]));
  loop.run();
}
