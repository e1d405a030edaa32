#include "net/server_connection.hpp"

#include <utility>

#include <fmt/compile.h>
#include <unistd.h>

#include "base/chars.hpp"
#include "base/format.hpp"

namespace sluice::net {
namespace {

/// How long a closing connection waits for the client to stop sending.
constexpr Duration kLinger = 5s;

/// Connections past the limit that may be getting their refusal at one time.
constexpr std::size_t kMaxTurnedAway = 256;

/// Up to this size a body is not held against `maxIncomingBytes`, so that a flood of large requests
/// does not shut out the small ones.
constexpr std::size_t kSmallBodyBytes = std::size_t{16} << 10;

/// A few formatted words on the stack.
class Phrase {
public:
  Phrase() = default;

  template <class Format, class... Args>
  explicit Phrase(const Format& format, const Args&... args)
      : size_(static_cast<std::size_t>(fmt::format_to(text_, format, args...) - text_)) {}

  operator std::string_view() const { return {text_, size_}; }

private:
  char text_[64];
  std::size_t size_ = 0;
};

std::size_t countOf(const Headers& headers, std::string_view name) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < headers.size(); ++i) count += headers[i].name == name ? 1U : 0U;
  return count;
}

std::string formatBytes(std::size_t bytes) {
  return formatCount(static_cast<std::int64_t>(bytes)) + " bytes";
}

}  // namespace

void ServerConnection::open(HttpServer::State& server, int descriptor, std::string peer) {
  const std::size_t limit = server.options.maxConnections;
  if (server.connections.size() >= limit + kMaxTurnedAway) {
    ::close(descriptor);
    return;
  }
  const auto connection = std::make_shared<ServerConnection>(server, std::move(peer));
  connection->self_ = connection;
  server.connections.push_back(*connection);
  connection->stream_.adopt(descriptor, server.options.tls);
  connection->stream_.setDeadline(realNow() + server.options.requestTimeout);
  if (server.connections.size() > limit) {
    connection->refuse(503, "The server has all the connections it can take. Try again shortly.");
  }
}

ServerConnection::ServerConnection(HttpServer::State& server, std::string peer)
    : server_(server), stream_(server.loop, *this), peer_(std::move(peer)) {}

void ServerConnection::close() {
  if (phase_ == Phase::Closed) return;
  const auto self = std::move(self_);
  phase_ = Phase::Closed;
  ++turn_;
  stream_.close();
  takeRequest();
  backlog_.keep({});
  onLeave_ = nullptr;
  onDrained_ = nullptr;
  server_.connections.erase(server_.connections.iterator_to(*this));
}

void ServerConnection::onClose(const Closure&) {
  const auto onLeave = std::move(onLeave_);
  close();
  if (onLeave) onLeave();
}

// Reading requests

void ServerConnection::onData(std::string_view bytes) {
  const auto self = self_;
  std::string_view input = backlog_.join(bytes);
  inOnData_ = true;
  while (phase_ == Phase::Reading && stream_.unsent() == 0 && readRequest(input)) dispatch();
  inOnData_ = false;
  if (phase_ >= Phase::Closing) return;
  backlog_.keep(input);
  // Reading goes on during a reply, since that is how a client's leaving is noticed.
  if (backlog_.size() > server_.options.maxHeaderBytes) stream_.pause();
}

/// True once a request is whole.
bool ServerConnection::readRequest(std::string_view& input) {
  const ServerOptions& options = server_.options;
  const bool isNew = !parser_;
  if (isNew) {
    input.remove_prefix(std::min(input.find_first_not_of("\r\n"), input.size()));
    if (input.empty()) return false;
    parser_.emplace(options.maxHeaderBytes, options.maxBodyBytes);
    request_ = server_.spare.take();
    request_->target.clear();
  }
  for (std::size_t before = 0; !parser_->is_done() && input.size() != before;) {
    before = input.size();
    const bool inHead = !parser_->is_header_done();
    if (const auto fault = parser_->parse(input, *request_)) return refuse(fault), false;
    if (inHead && parser_->is_header_done() && !acceptHead()) return false;
    if (input.empty()) break;
  }
  if (parser_->is_done()) return true;
  if (isNew) stream_.setDeadline(realNow() + options.requestTimeout);
  accountForBody();
  return false;
}

bool ServerConnection::acceptHead() {
  const Headers& headers = request_->headers;
  const std::size_t hosts = countOf(headers, "host");
  if (hosts > 1 || (hosts == 0 && parser_->isHttp11())) {
    refuse(400, "A request needs exactly one Host header.");
    return false;
  }
  const auto encoding = headers.find("transfer-encoding");
  if (encoding && !chars::equalsIgnoringCase(*encoding, "chunked")) {
    refuse(400, "The only Transfer-Encoding that is accepted is chunked.");
    return false;
  }
  if (parser_->is_done()) return true;
  if (!passesScreen()) return false;
  if (parser_->isHttp11() && chars::equalsIgnoringCase(headers.get("expect"), "100-continue")) {
    stream_.write("HTTP/1.1 100 Continue\r\n\r\n");
  }
  return true;
}

bool ServerConnection::passesScreen() {
  const auto length = parser_->content_length();
  if (!server_.screen || (length && *length <= kSmallBodyBytes)) return true;
  keepAlive_ = false;
  headOnly_ = false;
  server_.screen(*request_, Responder(self_, turn_));
  if (phase_ == Phase::Reading) return true;
  takeRequest();
  if (stream_.unsent() == 0) awaitNext();
  return false;
}

void ServerConnection::accountForBody() {
  std::string& body = request_->body;
  if (body.size() <= kSmallBodyBytes) return;
  server_.incomingBytes += body.size() - std::exchange(accountedBytes_, body.size());
  if (server_.incomingBytes > server_.options.maxIncomingBytes) {
    return refuse(503, "The server is receiving all the large requests it can. Try again shortly.");
  }
  // In long strides, to copy little; but a stated length alone must not be able to claim memory.
  const std::size_t stated = parser_->content_length().value_or(0);
  if (body.capacity() < std::min(stated, 2 * body.size())) {
    body.reserve(std::min(stated, 16 * body.size()));
  }
}

std::unique_ptr<HttpRequest> ServerConnection::takeRequest() {
  server_.incomingBytes -= std::exchange(accountedBytes_, 0);
  parser_.reset();
  return std::move(request_);
}

void ServerConnection::dispatch() {
  keepAlive_ = parser_->keep_alive();
  http11_ = parser_->isHttp11();
  headOnly_ = request_->method == "HEAD";
  phase_ = Phase::Answering;
  stream_.setDeadline(kNever);
  auto request = takeRequest();
  request->peer = peer_;
  const Responder responder(self_, turn_);
  try {
    server_.handler(*request, responder);
  } catch (const std::exception& error) {
    if (started_) responder.abort();
    if (responder.isOpen()) refuse(500, fmt::format("The server failed: {}", error.what()));
  }
  if (phase_ != Phase::Closed) server_.spare.giveBack(std::move(request));
}

void ServerConnection::refuse(const MessageParser<HttpRequest>::Fault& fault) {
  const ServerOptions& options = server_.options;
  if (fault == http::error::body_limit) {
    return refuse(413, fmt::format("The request's body is over the limit of {}. Send less.",
                                   formatBytes(options.maxBodyBytes)));
  }
  if (fault == http::error::header_limit) {
    return refuse(431, fmt::format("The request's headers are over the limit of {}.",
                                   formatBytes(options.maxHeaderBytes)));
  }
  refuse(400, fmt::format("The request is not valid HTTP: {}.", fault.message()));
}

void ServerConnection::refuse(int status, std::string_view message) {
  const auto request = takeRequest();
  keepAlive_ = false;
  headOnly_ = false;
  send(status,
       status == 503 ? "content-type: application/json\r\nretry-after: 1\r\n"
                     : "content-type: application/json\r\n",
       server_.options.errorBody(status, message, request ? request->path() : ""));
}

// Writing replies

void ServerConnection::send(int status, std::string_view headers, std::string_view body) {
  const bool bodiless = status == 204 || status == 304;
  const Phrase length(FMT_COMPILE("content-length: {}\r\n\r\n"), body.size());
  writeHead(status, headers, bodiless ? "\r\n" : std::string_view(length),
            bodiless || headOnly_ ? "" : body, {});
  endReply();
}

void ServerConnection::start(int status, std::string_view headers, std::string_view bytes) {
  started_ = true;
  if (headOnly_) bytes = {};
  if (!http11_) {
    keepAlive_ = false;  // the close is what ends the body
    return writeHead(status, headers, "\r\n", bytes, {});
  }
  if (bytes.empty())
    return writeHead(status, headers, "transfer-encoding: chunked\r\n\r\n", {}, {});
  const Phrase framing(FMT_COMPILE("transfer-encoding: chunked\r\n\r\n{:x}\r\n"), bytes.size());
  writeHead(status, headers, framing, bytes, "\r\n");
}

void ServerConnection::writeHead(int status, std::string_view headers, std::string_view framing,
                                 std::string_view body, std::string_view after) {
  keepAlive_ = keepAlive_ && server_.keepsAlive;
  const std::string_view stays = http11_ ? "" : "connection: keep-alive\r\n";
  transmit({Phrase(FMT_COMPILE("HTTP/1.1 {:03} "), status), reasonPhrase(status), "\r\n", headers,
            keepAlive_ ? stays : "connection: close\r\n", framing, body, after});
}

void ServerConnection::writeBody(std::string_view bytes, bool last) {
  const std::string_view ending = last && http11_ ? "0\r\n\r\n" : "";
  if (!headOnly_) {
    if (http11_ && !bytes.empty()) {
      transmit({Phrase(FMT_COMPILE("{:x}\r\n"), bytes.size()), bytes, "\r\n", ending});
    } else {
      transmit({bytes, ending});
    }
  }
  if (last) endReply();
}

void ServerConnection::abort() {
  if (started_ && http11_) {
    keepAlive_ = false;  // the missing last chunk tells, and what was written still arrives
    return endReply();
  }
  stream_.abort();
  close();
}

void ServerConnection::transmit(std::initializer_list<std::string_view> parts) {
  const bool wasCongested = stream_.unsent() > 0;
  stream_.write(parts);
  if (!wasCongested && stream_.unsent() > 0) onProgress();
}

void ServerConnection::onProgress() {
  stream_.setDeadline(realNow() + server_.options.sendTimeout);
}

void ServerConnection::onDrained() {
  if (phase_ != Phase::Answering) return awaitNext();
  stream_.setDeadline(kNever);
  // A copy, since the task may end the reply.
  if (const auto task = onDrained_) task();
}

void ServerConnection::endReply() {
  const auto self = self_;
  ++turn_;
  started_ = false;
  phase_ = keepAlive_ ? Phase::Reading : Phase::Closing;
  if (!keepAlive_) stream_.finish();
  if (stream_.unsent() == 0) awaitNext();
  // Last, since these may own the caller's Responder.
  const auto dropped = std::pair(std::exchange(onLeave_, {}), std::exchange(onDrained_, {}));
}

void ServerConnection::awaitNext() {
  if (parser_) return;  // it was "100 Continue" that had to wait
  const bool closing = phase_ == Phase::Closing;
  stream_.setDeadline(realNow() + (closing ? kLinger : server_.options.idleTimeout));
  if (closing || inOnData_ || backlog_.size() == 0) return;
  server_.loop.post([self = self_] {
    if (self->phase_ != Phase::Reading) return;
    self->stream_.resume();
    self->onData({});
  });
}

}  // namespace sluice::net
