#include "gateway/call.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/hash.hpp"
#include "gateway/buffers.hpp"
#include "gateway/station.hpp"
#include "llm/headers.hpp"

namespace sluice::gateway {
namespace {

/// A body of this size takes a few tenths of a millisecond to meter.
constexpr std::size_t kLargeBodyBytes = std::size_t{64} << 10;
constexpr std::size_t kMaxBytesBeingMetered = std::size_t{512} << 20;

/// Counting comes before the limits, so it has bounds of its own. Past them the local count stands.
constexpr std::size_t kMaxCountCalls = 64;
constexpr Duration kCountDeadline = 2s;

/// Bounds a client's text, keeping different texts different and UTF-8 whole.
void shorten(std::string& name) {
  if (name.size() <= llm::kMaxNameBytes) return;
  const std::string mark = fmt::format("~{:016x}", stableHash(name));
  std::size_t kept = llm::kMaxNameBytes - mark.size();
  while (kept > 0 && (static_cast<unsigned char>(name[kept]) & 0xc0U) == 0x80U) --kept;
  name = name.substr(0, kept) + mark;
}

Rejection unservedModel(std::string_view model) {
  if (model.empty()) return {400, "The request must name a `model`.", {}, "model"};
  return {404, "No upstream of this gateway serves that `model`.", "model_not_found", "model"};
}

}  // namespace

Call::Call(Station& station, Arrival arrival, net::Responder responder)
    : station_(station),
      loop_(station.loop_),
      driver_(station.site_.driver),
      arrival_(std::move(arrival)),
      responder_(std::move(responder)) {}

void Call::begin(const PolicyPtr& policy) {
  self_ = shared_from_this();
  station_.calls_.push_back(*this);
  responder_.onLeave([this] { onClientLeft(); });
  if (arrival_.outgoing.body.size() > kLargeBodyBytes) return readElsewhere(policy);
  onRead(read(*policy));
}

// Metering

Call::Reading Call::read(const Policy& policy) const {
  const Endpoint endpoint = arrival_.request.endpoint;
  const std::string& body = arrival_.outgoing.body;
  if (endpoint == Endpoint::Passed) return {llm::MeteredRequest{.model = llm::modelOf(body)}};

  Reading reading{llm::meterRequest(endpoint, body, [&](std::string_view model) {
    return policy.model(model).tokenizer.value_or(TokenizerKind::O200kBase);
  })};
  const auto* metered = std::get_if<llm::MeteredRequest>(&reading.metered);
  if (metered && metered->tokenizer == TokenizerKind::Upstream) {
    reading.countCall = llm::countCallFor(endpoint, body);
  }
  return reading;
}

void Call::readElsewhere(const PolicyPtr& policy) {
  const std::size_t bytes = arrival_.outgoing.body.size();
  if (station_.bytesBeingMetered_ > kMaxBytesBeingMetered) {
    return endWith({503, "Too many large requests are waiting to be counted. Try again shortly."});
  }
  station_.bytesBeingMetered_ += bytes;
  station_.site_.meterLoop.post([self = self_, policy, bytes, station = station_.weak_from_this()] {
    self->loop_.post([self, bytes, station, reading = self->read(*policy)]() mutable {
      if (const auto alive = station.lock()) alive->bytesBeingMetered_ -= bytes;
      if (self->stage_ != Stage::Ended) self->onRead(std::move(reading));
    });
  });
}

void Call::onRead(Reading reading) {
  if (auto* bad = std::get_if<llm::BadRequest>(&reading.metered)) {
    return endWith({400, std::move(bad->message), {}, std::move(bad->field)});
  }
  auto& metered = std::get<llm::MeteredRequest>(reading.metered);
  const Upstreams& upstreams = station_.site_.upstreams;
  upstream_ = upstreams.serving(metered.model);
  if (!upstream_ && metered.model.empty() && arrival_.request.endpoint == Endpoint::Passed) {
    upstream_ = &upstreams.all().front();
  }
  if (!upstream_) return endWith(unservedModel(metered.model));

  describe(metered);
  net::ClientRequest& outgoing = arrival_.outgoing;
  if (!metered.editedBody.empty()) outgoing.body = std::move(metered.editedBody);
  if (!upstream_->key.empty()) {
    llm::appendUpstreamAuth(outgoing.headers, arrival_.dialect, upstream_->authHeader,
                            upstream_->key);
  }
  if (reading.countCall) return countUpstream(std::move(*reading.countCall));
  submit();
}

void Call::describe(llm::MeteredRequest& metered) {
  Request& request = arrival_.request;
  if (request.user.empty()) request.user = std::move(metered.user);
  if (request.user.empty() || !arrival_.mayNameUser) request.user = request.address;
  shorten(request.user);
  shorten(request.path);
  request.model = std::move(metered.model);
  shorten(request.model);
  request.upstream = upstream_->name;
  request.inputTokens = metered.inputTokens;
  request.counted = metered.isRough ? Counted::Roughly : Counted::Locally;
  request.maxOutput = metered.maxOutput;
  request.choices = metered.choices;
  expectation_ = {.endpoint = request.endpoint,
                  .dialect = arrival_.dialect,
                  .tokenizer = metered.tokenizer,
                  .stream = metered.stream,
                  .hidesUsage = metered.hidesUsage,
                  .upstream = upstream_->name};
}

void Call::countUpstream(llm::CountCall countCall) {
  arrival_.request.counted = Counted::AsFallback;
  if (station_.countCalls_ >= kMaxCountCalls) return submit();
  ++station_.countCalls_;
  net::ClientRequest question{"POST", std::string(countCall.path), arrival_.outgoing.headers,
                              std::exchange(countCall.body, {})};
  auto onAnswer = [self = self_, countCall = std::move(countCall)](const net::FetchResult& answer) {
    --self->station_.countCalls_;
    if (self->stage_ == Stage::Ended) return;
    const bool answered = !answer.error && answer.response.status == 200;
    if (const auto count =
            answered ? llm::readCount(countCall, answer.response.body) : std::nullopt) {
      self->arrival_.request.inputTokens = *count;
      self->arrival_.request.counted = Counted::ByUpstream;
    }
    self->submit();
  };
  station_.clients_[upstream_->index].fetch(std::move(question), kCountDeadline,
                                            std::move(onAnswer));
}

// Deciding

void Call::submit() {
  stage_ = Stage::Deciding;
  driver_.send([self = self_, &hook = station_.site_.options.onRequest](Engine& engine, Time now) {
    if (hook) hook();
    self->ticket_ = engine.submit(self->arrival_.request, *self, now);
  });
}

void Call::onDecision(Ticket ticket, const Decision& decision) {
  ticket_ = ticket;
  Ruling ruling = rulingOf(decision, arrival_.dialect);
  if (loop_.isCurrent()) return onRuling(std::move(ruling));
  loop_.post([self = shared_from_this(), sent = std::move(ruling)]() mutable {
    self->onRuling(std::move(sent));
  });
}

void Call::onRuling(Ruling ruling) {
  if (stage_ != Stage::Deciding) return;  // it was withdrawn meanwhile
  ruling.headers += arrival_.corsHeaders;
  if (!ruling.admits()) {
    responder_.send(ruling.status, ruling.headers, ruling.body);
    recycle(ruling.headers);
    recycle(arrival_.outgoing.headers);
    recycle(arrival_.outgoing.body);
    return end();
  }
  stage_ = Stage::Relaying;
  expectation_.reservedOutput = ruling.reservedOutput;
  relay_.emplace(*this, responder_, arrival_.outgoing, expectation_, std::move(ruling.headers));
  relay_->start(station_.clients_[upstream_->index]);
}

bool Call::isOnEnginesThread() const {
  return &loop_ == &driver_.home();
}

void Call::reportProgress(std::int64_t outputTokens) {
  driver_.send([self = self_, outputTokens](Engine& engine, Time now) {
    engine.progress(self->ticket_, outputTokens, now);
  });
}

void Call::settle(const Outcome& outcome) {
  driver_.send([self = self_, settled = outcome](Engine& engine, Time now) mutable {
    // The Engine's clock need not be the real one.
    if (settled.firstToken) settled.firstToken = now - (realNow() - *settled.firstToken);
    engine.settle(self->ticket_, settled, now);
  });
}

// Ending

void Call::onClientLeft() {
  if (stage_ == Stage::Relaying) return relay_->abandon();
  withdraw();
}

void Call::cutOff() {
  if (stage_ == Stage::Relaying) return relay_->cutOff();
  reject(responder_, arrival_.dialect, {503, "The gateway is shutting down. Try again."},
         arrival_.corsHeaders + "x-sluice-reason: shutting_down\r\n");
  withdraw();
}

void Call::withdraw() {
  const auto self = self_;
  const bool wasSubmitted = stage_ == Stage::Deciding;
  end();
  if (!wasSubmitted) return;
  driver_.send([self](Engine& engine, Time now) { engine.cancel(self->ticket_, now); });
}

void Call::endWith(const Rejection& rejection) {
  reject(responder_, arrival_.dialect, rejection, arrival_.corsHeaders);
  end();
}

void Call::end() {
  stage_ = Stage::Ended;
  station_.calls_.erase(station_.calls_.iterator_to(*this));
  const auto last = std::move(self_);
}

}  // namespace sluice::gateway
