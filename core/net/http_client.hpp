#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "net/http.hpp"
#include "net/loop.hpp"
#include "net/tls.hpp"
#include "policy/address.hpp"

namespace sluice::net {

class ClientConnection;

struct ClientOptions {
  std::optional<TlsContext> tls;  ///< for https; left out, the system's roots are trusted
  Duration connectTimeout = 10s;
  Duration idleTimeout = 10min;                        ///< silence before or within a reply
  std::size_t maxFetchBytes = std::size_t{256} << 20;  ///< of a reply to `fetch`
};

struct TransferError {
  bool timedOut = false;
  bool maybeSent = false;  ///< false: it is certain that the server never had the whole request
  std::string cause;
};

/// All that one read brought of a reply. It lasts until `onReply` returns.
struct ReplyPart {
  const HttpResponse* head = nullptr;  ///< in the first part only; its own body is empty
  std::string_view body;
  bool last = false;
};

/// One request and its reply as it arrives. Destroying it cancels it.
class Transfer {
public:
  Transfer() = default;
  virtual ~Transfer() { cancel(); }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  /// These never come from inside a call to the client, and each may destroy the transfer.
  virtual void onReply(const ReplyPart& part) = 0;
  virtual void onFailure(const TransferError& error) = 0;

  /// Closes the connection, which is how a server is told to stop. True if the server may have
  /// had the request.
  bool cancel();

  /// Holds the reply back, and with it the idle time-out.
  void pause();
  void resume();

private:
  friend class ClientConnection;
  ClientConnection* connection_ = nullptr;
};

struct ClientRequest {
  std::string method = "GET";
  std::string target = "/";  ///< follows the prefix of the client's URL
  std::string headers;       ///< whole lines: "name: value\r\n"
  std::string body;
};

struct FetchResult {
  HttpResponse response;
  std::optional<TransferError> error;
};

/// Pooled connections to one server. A request that finds its connection closed goes again on a new
/// one, but only when it is certain that the server never had it.
class HttpClient {
public:
  HttpClient(Loop& loop, UpstreamUrl url, ClientOptions options = {});

  /// Transfers under way hear no more.
  ~HttpClient();

  /// `request` must stay as it is until the transfer's first call, or its end.
  void start(const ClientRequest& request, Transfer& transfer);

  /// For a whole reply. It fails as timed out if that takes longer than `limit`.
  void fetch(ClientRequest request, Duration limit, std::function<void(FetchResult)> done);

  struct State;

private:
  std::unique_ptr<State> state_;
};

/// One request, on a loop of its own. Throws an Error that names the URL and the cause if no whole
/// reply comes within `limit`.
HttpResponse fetch(const UpstreamUrl& url, ClientRequest request, Duration limit = 30s,
                   ClientOptions options = {});

}  // namespace sluice::net
