#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "net/http.hpp"
#include "net/loop.hpp"
#include "net/tls.hpp"
#include "policy/address.hpp"

namespace sluice::net {

class Listener;
class ServerConnection;

/// The way to answer one request, now or later. It may be copied and dropped on any thread, but is
/// called only on its server's loop. Once the reply has ended or the client has left, calls do
/// nothing. `headers` are whole lines ("name: value\r\n"); the server adds those for framing.
class Responder {
public:
  Responder() = default;

  /// A whole reply.
  void send(int status, std::string_view headers, std::string_view body) const;

  /// Starts a reply that goes on with `write`, and closes with `end` or `abort`.
  void start(int status, std::string_view headers, std::string_view bytes = {}) const;
  void write(std::string_view bytes) const;
  void end(std::string_view bytes = {}) const;

  /// Closes the connection short of the reply's end, so that the client cannot take what it got for
  /// the whole reply.
  void abort() const;

  /// False once the reply has ended or the client has left.
  bool isOpen() const;

  /// Whether written bytes wait for the client to read. A writer should then hold back.
  bool isCongested() const;

  /// `task` runs each time congestion clears.
  void onDrained(std::function<void()> task) const;

  /// `task` runs if the connection is lost before the reply ends; never inside one of these calls.
  void onLeave(std::function<void()> task) const;

private:
  friend class ServerConnection;
  Responder(std::shared_ptr<ServerConnection> connection, std::uint64_t turn)
      : connection_(std::move(connection)), turn_(turn) {}

  /// Null once the reply is over.
  ServerConnection* connection() const;

  std::shared_ptr<ServerConnection> connection_;
  std::uint64_t turn_ = 0;  ///< which of the connection's requests
};

struct ServerOptions {
  std::optional<TlsContext> tls;
  std::size_t maxHeaderBytes = std::size_t{64} << 10;
  std::size_t maxBodyBytes = std::size_t{64} << 20;
  std::size_t maxIncomingBytes = std::size_t{1} << 30;  ///< of all bodies that are still arriving
  std::size_t maxConnections = 50'000;
  Duration requestTimeout = 60s;  ///< from a request's first byte to its last
  Duration idleTimeout = 120s;    ///< between requests
  Duration sendTimeout = 60s;     ///< for a client to take what waits for it

  /// The JSON body for a request that the server refuses by itself. `path` may be empty. Left out,
  /// it is {"error": {"message": ...}}.
  std::function<std::string(int status, std::string_view message, std::string_view path)> errorBody;
};

/// HTTP/1.1 and 1.0. A connection's requests are handled one at a time, in order.
class HttpServer {
public:
  /// `request` lasts until the handler returns; the handler may move from it.
  using Handler = std::function<void(HttpRequest& request, const Responder& responder)>;

  /// Sees the head of a request whose body is large or of unknown size, and has yet to come. If it
  /// answers, the body is never held and the connection closes.
  using Screen = std::function<void(const HttpRequest& head, const Responder& responder)>;

  HttpServer(Loop& loop, ServerOptions options, Handler handler, Screen screen = {});

  /// Drops every connection, with no call to `onLeave`.
  ~HttpServer();

  /// Returns the address that was bound, with its real port, or throws an Error that names the
  /// cause. Connections are dealt in turn to this server and to `others`, on their own loops.
  Address listen(const Address& address, const std::vector<HttpServer*>& others = {});

  /// Reads the files of its certificate again, if it has one. From any thread; throws an Error.
  void renewCertificate() const;

  /// From now on each reply closes its connection. New connections are still answered.
  void stopKeepingAlive();

  /// Connections with a request being handled, or with a reply not yet sent in full.
  std::size_t busyConnections() const;

  struct State;

private:
  std::shared_ptr<State> state_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace sluice::net
