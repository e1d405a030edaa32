#pragma once

// For this folder's sources alone.

#include <boost/intrusive/list.hpp>

#include "net/http_server.hpp"
#include "net/message_parser.hpp"
#include "net/stream.hpp"

namespace sluice::net {

/// One client's connection. It keeps itself alive until it closes, and after that it touches
/// neither its server nor its loop.
class ServerConnection final : public boost::intrusive::list_base_hook<>, private Stream::Handler {
public:
  static void open(HttpServer::State& server, int descriptor, std::string peer);

  ServerConnection(HttpServer::State& server, std::string peer);
  virtual ~ServerConnection() = default;

  /// With no call to `onLeave`.
  void close();

  bool isBusy() const { return phase_ == Phase::Answering || stream_.unsent() > 0; }

private:
  friend class Responder;
  enum class Phase : std::uint8_t { Reading, Answering, Closing, Closed };

  void onData(std::string_view bytes) override;
  void onProgress() override;
  void onDrained() override;
  void onClose(const Closure& closure) override;

  bool readRequest(std::string_view& input);
  bool acceptHead();
  bool passesScreen();
  void accountForBody();
  void dispatch();
  void refuse(int status, std::string_view message);
  void refuse(const MessageParser<HttpRequest>::Fault& fault);
  std::unique_ptr<HttpRequest> takeRequest();

  void send(int status, std::string_view headers, std::string_view body);
  void start(int status, std::string_view headers, std::string_view bytes);
  void writeBody(std::string_view bytes, bool last);
  void abort();
  void writeHead(int status, std::string_view headers, std::string_view framing,
                 std::string_view body, std::string_view after);
  void transmit(std::initializer_list<std::string_view> parts);
  void endReply();
  void awaitNext();

  HttpServer::State& server_;
  std::shared_ptr<ServerConnection> self_;
  Stream stream_;
  std::string peer_;
  Backlog backlog_;
  std::optional<MessageParser<HttpRequest>> parser_;  ///< with `request_`, while one is arriving
  std::unique_ptr<HttpRequest> request_;
  std::size_t accountedBytes_ = 0;  ///< this connection's part of the server's `incomingBytes`
  std::function<void()> onLeave_;
  std::function<void()> onDrained_;
  std::uint64_t turn_ = 0;
  Phase phase_ = Phase::Reading;
  bool inOnData_ = false;

  // Of the request being answered.
  bool keepAlive_ = false;
  bool http11_ = true;
  bool headOnly_ = false;
  bool started_ = false;
};

struct HttpServer::State {
  Loop& loop;
  ServerOptions options;
  Handler handler;
  Screen screen;
  boost::intrusive::list<ServerConnection> connections;
  SpareMessage<HttpRequest> spare;
  std::size_t incomingBytes = 0;
  bool keepsAlive = true;
};

}  // namespace sluice::net
