#include "net/client_connection.hpp"

#include <charconv>
#include <utility>

#include <fmt/format.h>

#include "base/format.hpp"

namespace sluice::net {
namespace {

constexpr std::size_t kMaxReplyHeaderBytes = std::size_t{256} << 10;

/// A large body is written in slices, so that it is never copied whole.
constexpr std::size_t kSliceBytes = std::size_t{48} << 10;

/// The loop may be this far behind the kernel in learning that an idle connection was closed.
constexpr Duration kTrustedIdleTime = 5ms;

/// A request that crosses the server's close on the wire cannot always be proved unread, so a
/// connection is dropped before its server would. llama-server and uvicorn wait five seconds.
Duration poolTimeOf(const Headers& headers) {
  constexpr std::string_view kKey = "timeout=";
  const std::string_view hint = headers.get("keep-alive");
  unsigned seconds = 5;
  if (const std::size_t at = hint.find(kKey); at != std::string_view::npos) {
    std::from_chars(hint.data() + at + kKey.size(), hint.data() + hint.size(), seconds);
  }
  return Duration(std::chrono::seconds(std::min(seconds, 60U))) * 4 / 5;
}

}  // namespace

ClientConnection& ClientConnection::obtain(HttpClient::State& client) {
  while (!client.idle.empty()) {
    ClientConnection& pooled = client.idle.back();
    if (realNow() - pooled.idleSince_ < kTrustedIdleTime || pooled.stream_.isQuiet()) return pooled;
    pooled.close();
  }
  const auto fresh = std::make_shared<ClientConnection>(client);
  fresh->self_ = fresh;
  fresh->connect();
  return *fresh;
}

ClientConnection::ClientConnection(HttpClient::State& client)
    : client_(client), stream_(client.loop, *this) {}

void ClientConnection::close() {
  const auto self = std::move(self_);
  if (transfer_) releaseTransfer();
  stream_.close();
  unlink();
}

Transfer& ClientConnection::releaseTransfer() {
  transfer_->connection_ = nullptr;
  return *std::exchange(transfer_, nullptr);
}

void ClientConnection::fail(const TransferError& error) {
  Transfer& transfer = releaseTransfer();
  close();
  transfer.onFailure(error);
}

// Sending

void ClientConnection::carry(const ClientRequest& request, Transfer& transfer) {
  unlink();
  client_.busy.push_back(*this);
  transfer_ = &transfer;
  transfer.connection_ = this;
  request_ = &request;
  heardReply_ = false;
  expectReply();
  if (open_) sendRequest();
}

void ClientConnection::connect() {
  open_ = false;
  reused_ = false;
  stream_.connect(client_.url.address, client_.options.tls);
  stream_.setDeadline(realNow() + client_.options.connectTimeout);
}

void ClientConnection::onOpen() {
  open_ = true;
  sendRequest();
}

void ClientConnection::sendRequest() {
  const std::string_view body = request_->body;
  const std::string_view first = body.substr(0, kSliceBytes);
  unsentBody_ = body.substr(first.size());
  const fmt::format_int length(body.size());
  const bool hasLength = !body.empty() || request_->method != "GET";
  stream_.write({request_->method, " ", client_.url.prefix, request_->target, client_.hostLine,
                 request_->headers, hasLength ? "content-length: " : "",
                 std::string_view(length.data(), hasLength ? length.size() : 0),
                 hasLength ? "\r\n\r\n" : "\r\n", first});
  sendMoreBody();
}

void ClientConnection::sendMoreBody() {
  constexpr int kSlicesInARow = 8;
  awaitServer();
  for (int i = 0; !unsentBody_.empty() && stream_.unsent() == 0; ++i) {
    if (i == kSlicesInARow) {
      // Gives the loop's other connections their turn.
      return client_.loop.post([self = self_] {
        if (self->transfer_ && self->open_ && !self->unsentBody_.empty()) self->sendMoreBody();
      });
    }
    const std::string_view slice = unsentBody_.substr(0, kSliceBytes);
    unsentBody_.remove_prefix(slice.size());
    stream_.write(slice);
  }
}

void ClientConnection::onProgress() {
  if (request_) awaitServer();
}

void ClientConnection::onDrained() {
  if (request_) sendMoreBody();
}

bool ClientConnection::requestIsSent() const {
  return open_ && unsentBody_.empty() && stream_.unsent() == 0;
}

bool ClientConnection::serverMayHaveRequest() const {
  return heardReply_ || requestIsSent();
}

// Receiving

void ClientConnection::expectReply() {
  parser_.emplace(kMaxReplyHeaderBytes, std::numeric_limits<std::uint64_t>::max());
  parser_->skip(request_->method == "HEAD");
}

void ClientConnection::awaitServer() {
  stream_.setDeadline(realNow() + client_.options.idleTimeout);
}

void ClientConnection::setPaused(bool paused) {
  if (paused) {
    stream_.pause();
    stream_.setDeadline(kNever);
  } else {
    stream_.resume();
    awaitServer();
  }
}

void ClientConnection::onData(std::string_view bytes) {
  if (!transfer_) return close();  // a farewell such as 408
  heardReply_ = true;
  if (!response_) response_ = client_.spare.take();
  std::string_view input = backlog_.join(bytes);
  if (const auto fault = parse(input)) {
    return fail({.maybeSent = true, .cause = "its reply is not valid HTTP: " + fault.message()});
  }
  const bool last = parser_->is_done();
  const bool reusable = last && input.empty() && parser_->keep_alive();
  backlog_.keep(input);
  if (!last) awaitServer();
  if (parser_->is_header_done()) deliver(last, reusable);
}

MessageParser<HttpResponse>::Fault ClientConnection::parse(std::string_view& input) {
  while (!input.empty() && !parser_->is_done()) {
    const bool inHead = !parser_->is_header_done();
    if (const auto fault = parser_->parse(input, *response_)) return fault;
    if (!inHead || !parser_->is_header_done()) break;
    if (response_->status / 100 == 1) {
      response_->headers.clear();
      expectReply();
    }
  }
  return {};
}

void ClientConnection::deliver(bool last, bool reusable) {
  const auto self = self_;
  auto response = response_ ? std::move(response_) : client_.spare.take();
  const bool isFirst = std::exchange(request_, nullptr) != nullptr;
  if (isFirst) {
    answeredEarly_ = !requestIsSent();
    unsentBody_ = {};
    poolTime_ = poolTimeOf(response->headers);
  }
  Transfer& transfer = last ? releaseTransfer() : *transfer_;
  if (reusable && !answeredEarly_) {
    reused_ = true;
    idleSince_ = realNow();
    stream_.resume();
    stream_.setDeadline(idleSince_ + poolTime_);
    unlink();
    client_.idle.push_back(*this);
  } else if (last) {
    close();
  }
  transfer.onReply({isFirst ? response.get() : nullptr, response->body, last});
  if (self_) client_.spare.giveBack(std::move(response));
}

void ClientConnection::onClose(const Closure& closure) {
  if (!transfer_) return close();
  const bool timedOut = closure.kind == Closure::Kind::TimedOut;
  if (closure.kind == Closure::Kind::Ended && parser_->is_header_done() && parser_->need_eof() &&
      !parser_->chunked() && !parser_->content_length()) {
    return deliver(true, false);
  }
  const bool maybeSent = heardReply_ || (!closure.undelivered && unsentBody_.empty());
  if (reused_ && !maybeSent && !timedOut) return connect();
  if (!timedOut) return fail({false, maybeSent, closure.cause});
  const ClientOptions& options = client_.options;
  fail({true, maybeSent,
        open_ ? "silent for " + formatDuration(options.idleTimeout)
              : "no connection within " + formatDuration(options.connectTimeout)});
}

}  // namespace sluice::net
