#include "gateway/mock_server.hpp"

#include <utility>

#include "gateway/rejection.hpp"
#include "gateway/routes.hpp"
#include "gateway/ruling.hpp"
#include "llm/counting.hpp"
#include "llm/mock_reply.hpp"
#include "net/listener.hpp"

namespace sluice::gateway {
namespace {

constexpr std::string_view kEventHeaders =
    "content-type: text/event-stream\r\ncache-control: no-cache\r\n";

void rejectBody(const net::Responder& responder, Endpoint dialect, const llm::BadRequest& bad) {
  reject(responder, dialect, {400, bad.message, {}, bad.field});
}

}  // namespace

/// One reply being made.
class MockServer::Job final : private sim::MockListener {
public:
  Job(MockServer& server, Endpoint endpoint, bool stream, llm::MockReply reply,
      net::Responder responder)
      : server_(server),
        endpoint_(endpoint),
        stream_(stream),
        reply_(std::move(reply)),
        responder_(std::move(responder)) {}

  virtual ~Job() { server_.model_.cancel(handle_); }

  void start(std::list<Job>::iterator place, std::int64_t tokensEach) {
    place_ = place;
    handle_ = server_.model_.start({reply_.usage().input, tokensEach, stream_ ? 1 : 0}, *this);
    responder_.onLeave([this] { server_.jobs_.erase(place_); });
  }

private:
  void onTokens(std::int64_t tokens) override {
    // What a slow reader misses now, it gets with a later token.
    if (!stream_ || responder_.isCongested()) return;
    std::string events;
    reply_.streamTo(tokens, events);
    write(events);
  }

  void onEnd(sim::MockEnd end, std::int64_t /*tokens*/) override {
    switch (end) {
      case sim::MockEnd::Completed: complete(); break;
      case sim::MockEnd::Cut: responder_.abort(); break;
      case sim::MockEnd::Error:
        reject(responder_, endpoint_, {500, "The mock server failed, as it was set to."});
        break;
      case sim::MockEnd::Overloaded: {
        const Duration wait = server_.model_.settings().retryAfter;
        std::string headers;
        appendRetryHeaders(headers, wait, wait);
        reject(responder_, endpoint_, {429, "The mock server is overloaded."}, headers);
      }
    }
    server_.jobs_.erase(place_);
  }

  void write(std::string_view events) {
    if (std::exchange(started_, true)) return responder_.write(events);
    responder_.start(200, kEventHeaders, events);
  }

  void complete() {
    if (!stream_) return responder_.send(200, kJsonType, reply_.plain());
    if (!started_) write({});
    std::string events;
    reply_.finishStream(events);
    responder_.end(events);
  }

  MockServer& server_;
  std::list<Job>::iterator place_;
  Endpoint endpoint_;
  bool stream_;
  bool started_ = false;
  llm::MockReply reply_;
  net::Responder responder_;
  sim::MockModel::Handle handle_;
};

MockServer::MockServer(net::Loop& loop, sim::MockModel& model, const Address& address)
    : model_(model),
      server_(loop, {}, std::bind_front(&MockServer::serve, this)),
      address_(server_.listen(address)) {
  net::raiseDescriptorLimit();
}

MockServer::~MockServer() = default;

void MockServer::serve(const net::HttpRequest& request, const net::Responder& responder) {
  const std::string_view path = request.path();
  if (request.method == "GET" && path == kModelsPath) {
    return responder.send(200, kJsonType, llm::mockModels());
  }
  if (request.method == "POST") {
    if (const auto endpoint = meteredEndpointAt(path)) {
      return generate(*endpoint, request.body, responder);
    }
    if (path == llm::kMessagesCountPath || path == llm::kResponsesCountPath ||
        path == llm::kTokenizePath) {
      const auto count = llm::mockCount(path, request.body);
      if (const auto* body = std::get_if<std::string>(&count)) {
        return responder.send(200, kJsonType, *body);
      }
      return rejectBody(responder, dialectOf(path), std::get<llm::BadRequest>(count));
    }
  }
  reject(responder, dialectOf(path), {404, "The mock server has no such route."});
}

void MockServer::generate(Endpoint endpoint, std::string_view body,
                          const net::Responder& responder) {
  const auto reading =
      llm::meterRequest(endpoint, body, [](std::string_view) { return TokenizerKind::O200kBase; });
  if (const auto* bad = std::get_if<llm::BadRequest>(&reading)) {
    return rejectBody(responder, endpoint, *bad);
  }
  const auto& request = std::get<llm::MeteredRequest>(reading);
  if (const auto bad = llm::mockRefusal(request)) return rejectBody(responder, endpoint, *bad);

  const std::int64_t tokensEach = model_.drawOutput(request.maxOutput);
  llm::MockReply reply(endpoint, request, body, tokensEach, nextId_++, realNow());
  const auto job =
      jobs_.emplace(jobs_.end(), *this, endpoint, request.stream, std::move(reply), responder);
  job->start(job, tokensEach);
}

}  // namespace sluice::gateway
