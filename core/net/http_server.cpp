#include "net/http_server.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "net/listener.hpp"
#include "net/server_connection.hpp"

namespace sluice::net {
namespace {

std::string plainErrorBody(int /*status*/, std::string_view message, std::string_view /*path*/) {
  const boost::json::object error{{"message", message}};
  return boost::json::serialize(boost::json::object{{"error", error}});
}

/// For when there is no descriptor to spare, and so no time for a TLS handshake either.
std::string apologyOf(const ServerOptions& options) {
  if (options.tls) return {};
  const std::string body =
      options.errorBody(503, "The server is out of file descriptors. Try again shortly.", "");
  return fmt::format(
      "HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/json\r\nretry-after: 1\r\n"
      "connection: close\r\ncontent-length: {}\r\n\r\n{}",
      body.size(), body);
}

}  // namespace

ServerConnection* Responder::connection() const {
  return connection_ && connection_->turn_ == turn_ ? connection_.get() : nullptr;
}

void Responder::send(int status, std::string_view headers, std::string_view body) const {
  if (auto* open = connection()) open->send(status, headers, body);
}

void Responder::start(int status, std::string_view headers, std::string_view bytes) const {
  if (auto* open = connection()) open->start(status, headers, bytes);
}

void Responder::write(std::string_view bytes) const {
  if (auto* open = connection()) open->writeBody(bytes, false);
}

void Responder::end(std::string_view bytes) const {
  if (auto* open = connection()) open->writeBody(bytes, true);
}

void Responder::abort() const {
  if (auto* open = connection()) open->abort();
}

bool Responder::isOpen() const {
  return connection() != nullptr;
}

bool Responder::isCongested() const {
  return isOpen() && connection_->stream_.unsent() > 0;
}

void Responder::onDrained(std::function<void()> task) const {
  if (auto* open = connection()) open->onDrained_ = std::move(task);
}

void Responder::onLeave(std::function<void()> task) const {
  if (auto* open = connection()) open->onLeave_ = std::move(task);
}

HttpServer::HttpServer(Loop& loop, ServerOptions options, Handler handler, Screen screen)
    : state_(new State{loop, std::move(options), std::move(handler), std::move(screen)}) {
  if (!state_->options.errorBody) state_->options.errorBody = plainErrorBody;
}

HttpServer::~HttpServer() {
  while (!state_->connections.empty()) state_->connections.front().close();
}

Address HttpServer::listen(const Address& address, const std::vector<HttpServer*>& others) {
  struct Taker {
    Loop* loop;
    std::weak_ptr<State> state;
  };
  std::vector<Taker> takers;
  takers.reserve(others.size());
  for (const HttpServer* other : others) takers.push_back({&other->state_->loop, other->state_});

  auto deal = [this, takers, dealt = std::size_t{0}](int descriptor, std::string peer) mutable {
    const std::size_t turn = dealt++ % (takers.size() + 1);
    if (turn == 0) return ServerConnection::open(*state_, descriptor, std::move(peer));
    takers[turn - 1].loop->post([weak = takers[turn - 1].state, descriptor, peer] {
      if (const auto state = weak.lock()) return ServerConnection::open(*state, descriptor, peer);
      ::close(descriptor);
    });
  };
  listener_ = std::make_unique<Listener>(state_->loop, address, apologyOf(state_->options), deal);
  return listener_->address();
}

void HttpServer::renewCertificate() const {
  if (state_->options.tls) state_->options.tls->renew();
}

void HttpServer::stopKeepingAlive() {
  state_->keepsAlive = false;
}

std::size_t HttpServer::busyConnections() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(state_->connections, &ServerConnection::isBusy));
}

}  // namespace sluice::net
