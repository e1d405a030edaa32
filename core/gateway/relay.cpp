#include "gateway/relay.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/chars.hpp"
#include "gateway/buffers.hpp"
#include "gateway/call.hpp"
#include "gateway/forwarding.hpp"
#include "llm/errors.hpp"
#include "llm/usage.hpp"

namespace sluice::gateway {
namespace {

/// Up to here a plain reply is held, so that it goes with its length, or as a 502 if it breaks.
constexpr std::size_t kMaxHeldBytes = std::size_t{1} << 20;

/// Past this only a plain reply's end is kept, which is where servers put its usage.
constexpr std::size_t kMaxKeptBytes = std::size_t{16} << 20;
constexpr std::size_t kKeptEndBytes = std::size_t{64} << 10;

/// Output past the reservation is charged in steps of this many tokens.
constexpr std::int64_t kProgressStep = 16;

constexpr std::string_view kUpstreamError = "upstream_error";
constexpr std::string_view kUpstreamTimeout = "upstream_timeout";

}  // namespace

Relay::Relay(Call& call, const net::Responder& responder, net::ClientRequest& request,
             const Expectation& expected, std::string headers)
    : call_(call),
      responder_(responder),
      request_(request),
      expected_(expected),
      headers_(std::move(headers)),
      ownHeaderBytes_(headers_.size()),
      meter_(expected.endpoint, expected.tokenizer, expected.hidesUsage),
      nextProgress_(expected.reservedOutput + 1) {}

void Relay::start(net::HttpClient& client) {
  client.start(request_, *this);
}

void Relay::onReply(const net::ReplyPart& part) {
  if (part.head) onHead(*part.head);
  if (mode_ == Mode::Events) return relayEvents(part);
  if (mode_ == Mode::Plain) return relayPlain(part);
  if (part.last) return complete(part.body);
  pass(part.body);
}

void Relay::onHead(const net::HttpResponse& head) {
  recycle(request_.headers);
  recycle(request_.body);
  mode_ = modeOf(head);
  outcome_.status = head.status;
  appendReplyHeaders(headers_, head.headers);
  if (head.status < 300) return;
  if (isOverloadStatus(head.status)) outcome_.retryAfter = statedWait(head.headers, realNow());
  settle(Ending::UpstreamError);
}

Relay::Mode Relay::modeOf(const net::HttpResponse& head) const {
  const std::string_view encoding = head.headers.get("content-encoding");
  const bool isReadable = encoding.empty() || chars::equalsIgnoringCase(encoding, "identity");
  if (expected_.endpoint == Endpoint::Passed || !isReadable) return Mode::Opaque;
  const std::string_view type = head.headers.get("content-type");
  const bool isEvents = chars::startsIgnoringCase(type, "text/event-stream") ||
                        (expected_.stream && !chars::startsIgnoringCase(type, "application/json"));
  return isEvents && head.status < 300 ? Mode::Events : Mode::Plain;
}

void Relay::relayEvents(const net::ReplyPart& part) {
  using State = llm::StreamMeter::State;
  std::string scratch;
  std::string_view events = meter_.feed(part.body, scratch);
  std::string closing;
  if (part.last) {
    std::string rest;
    closing = std::string(events).append(meter_.finish(rest));
    events = closing;
  }
  noteOutput();

  const State state = meter_.state();
  if (state == State::Finished) settle(Ending::Completed);
  if (state == State::Failed) settle(Ending::Broken);
  if (part.last && settled_) return complete(events);
  pass(events);
  if (state == State::Oversized || part.last) {
    const auto* fault =
        part.last ? "ended its stream before the last event" : "sent too large an event";
    fail(Ending::Broken,
         {502, fmt::format("The upstream {} {}.", expected_.upstream, fault), kUpstreamError});
  }
}

void Relay::noteOutput() {
  const std::int64_t output = meter_.seen().output;
  if (output > 0 && !outcome_.firstToken) outcome_.firstToken = realNow();
  if (output < nextProgress_ || settled_) return;
  nextProgress_ = output + kProgressStep;
  call_.reportProgress(output);
}

void Relay::relayPlain(const net::ReplyPart& part) {
  const bool cameWhole = part.last && body_.empty();
  if (!cameWhole) {
    if (body_.size() > kMaxKeptBytes) body_.erase(0, body_.size() - kKeptEndBytes);
    body_ += part.body;
  }
  const std::string_view known = cameWhole ? part.body : body_;
  const std::string_view unsent = started_ ? part.body : known;
  if (part.last) {
    if (!settled_) outcome_.usage = llm::replyUsage(expected_.endpoint, known);
    return complete(unsent);
  }
  if (started_ || known.size() > kMaxHeldBytes) pass(unsent);
}

void Relay::pass(std::string_view bytes) {
  if (std::exchange(started_, true)) {
    responder_.write(bytes);
  } else {
    // An nginx in front would otherwise gather the events into blocks.
    if (mode_ == Mode::Events) headers_ += "x-accel-buffering: no\r\n";
    responder_.start(outcome_.status, headers_, bytes);
    responder_.onDrained([this] { resume(); });
    recycle(headers_);
  }
  if (responder_.isCongested()) pause();
}

void Relay::complete(std::string_view bytes) {
  // The client's next request must see the refund. On the Engine's own thread it will either way.
  if (!call_.isOnEnginesThread()) settle(Ending::Completed);
  if (started_) {
    responder_.end(bytes);
  } else {
    responder_.send(outcome_.status, headers_, bytes);
    recycle(headers_);
  }
  settle(Ending::Completed);
  call_.end();
}

void Relay::settle(Ending ending) {
  if (std::exchange(settled_, true)) return;
  outcome_.ending = ending;
  if (mode_ == Mode::Events || (mode_ == Mode::Awaited && expected_.stream)) {
    outcome_.usage = meter_.usage();
    if (!outcome_.usage) outcome_.seen = meter_.seen();
  }
  call_.settle(outcome_);
}

void Relay::onFailure(const net::TransferError& error) {
  // After its last event a stream is whole, however the connection ends.
  if (mode_ == Mode::Events && settled_) return complete({});
  const int status = error.timedOut ? 504 : 502;
  const Ending ending = error.timedOut ? Ending::TimedOut : Ending::Broken;
  if (!error.maybeSent) outcome_.status = status;
  const auto* fault = error.maybeSent ? "did not finish its reply" : "could not be reached";
  fail(error.maybeSent ? ending : Ending::NotSent,
       {status, fmt::format("The upstream {} {}: {}.", expected_.upstream, fault, error.cause),
        error.timedOut ? kUpstreamTimeout : kUpstreamError});
}

void Relay::abandon() {
  settle(cancel() ? Ending::Abandoned : Ending::NotSent);
  call_.end();
}

void Relay::cutOff() {
  const bool wasSent = cancel();
  if (mode_ == Mode::Events && settled_) return complete({});
  fail(wasSent ? Ending::Abandoned : Ending::NotSent,
       {503, "The gateway shut down before the reply was finished.", nameOf(Reason::ShuttingDown)});
}

void Relay::fail(Ending ending, const Rejection& error) {
  cancel();
  settle(ending);
  if (started_) {
    if (mode_ == Mode::Events) {
      responder_.write(
          llm::errorEvent(expected_.endpoint, {error.status, error.message, error.code}));
    }
    responder_.abort();
  } else {
    headers_.resize(ownHeaderBytes_);
    net::appendHeader(headers_, "x-sluice-reason", error.code);
    reject(responder_, expected_.dialect, error, headers_);
  }
  call_.end();
}

}  // namespace sluice::gateway
