#pragma once

// For this folder's sources alone.

#include <list>

#include <boost/intrusive/list.hpp>

#include "net/http_client.hpp"
#include "net/message_parser.hpp"
#include "net/stream.hpp"

namespace sluice::net {

using UnlinkingHook =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

/// One connection to a server, in the pool or carrying a transfer. It keeps itself alive until it
/// closes, and after that it touches neither its client nor its loop.
class ClientConnection final : public UnlinkingHook, private Stream::Handler {
public:
  /// The pooled connection that was used last, or else a new one.
  static ClientConnection& obtain(HttpClient::State& client);

  explicit ClientConnection(HttpClient::State& client);
  virtual ~ClientConnection() = default;

  void carry(const ClientRequest& request, Transfer& transfer);

  /// With no call to the transfer.
  void close();

  bool serverMayHaveRequest() const;
  void setPaused(bool paused);

private:
  void onOpen() override;
  void onData(std::string_view bytes) override;
  void onProgress() override;
  void onDrained() override;
  void onClose(const Closure& closure) override;

  void connect();
  void sendRequest();
  void sendMoreBody();
  bool requestIsSent() const;
  void expectReply();
  void awaitServer();
  MessageParser<HttpResponse>::Fault parse(std::string_view& input);
  void deliver(bool last, bool reusable);
  Transfer& releaseTransfer();
  void fail(const TransferError& error);

  HttpClient::State& client_;
  std::shared_ptr<ClientConnection> self_;
  Stream stream_;
  Transfer* transfer_ = nullptr;
  const ClientRequest* request_ = nullptr;  ///< until the reply's head has come
  std::string_view unsentBody_;
  Backlog backlog_;
  std::optional<MessageParser<HttpResponse>> parser_;
  std::unique_ptr<HttpResponse> response_;  ///< while a head is arriving, and during a read
  Time idleSince_{};
  Duration poolTime_{};  ///< how long it may wait for its next request
  bool open_ = false;
  bool reused_ = false;
  bool heardReply_ = false;
  bool answeredEarly_ = false;  ///< before it had the whole request
};

struct HttpClient::State {
  using Connections =
      boost::intrusive::list<ClientConnection, boost::intrusive::constant_time_size<false>>;

  Loop& loop;
  UpstreamUrl url;
  ClientOptions options;
  std::string hostLine;
  Connections idle;
  Connections busy;
  SpareMessage<HttpResponse> spare;
  std::list<std::shared_ptr<Transfer>> fetches;
};

}  // namespace sluice::net
