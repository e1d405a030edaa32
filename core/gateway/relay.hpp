#pragma once

#include "admission/request.hpp"
#include "gateway/rejection.hpp"
#include "llm/stream_meter.hpp"
#include "net/http_client.hpp"

namespace sluice::gateway {

class Call;

/// Sends an admitted request upstream, passes the reply to the client, and finds what it used. It
/// settles before it sends the reply's last bytes, so the client's next request sees the refund.
class Relay final : private net::Transfer {
public:
  struct Expectation {
    Endpoint endpoint = Endpoint::Chat;
    Endpoint dialect = Endpoint::Chat;
    TokenizerKind tokenizer = TokenizerKind::O200kBase;
    bool stream = false;
    bool hidesUsage = false;
    std::int64_t reservedOutput = 0;
    std::string_view upstream;  ///< its name
  };

  /// `headers` are the gateway's own lines for the reply. The rest belong to `call`.
  Relay(Call& call, const net::Responder& responder, net::ClientRequest& request,
        const Expectation& expected, std::string headers);

  void start(net::HttpClient& client);

  // Each of these ends the call, which may destroy the relay.
  void abandon();
  void cutOff();

private:
  /// How the reply is passed on.
  enum class Mode : std::uint8_t {
    Awaited,  ///< its head has not come
    Events,   ///< each event at once, through the meter
    Plain,    ///< held until it is whole or large, and read for its usage
    Opaque,   ///< as it comes, unread
  };

  void onReply(const net::ReplyPart& part) override;
  void onFailure(const net::TransferError& error) override;

  void onHead(const net::HttpResponse& head);
  Mode modeOf(const net::HttpResponse& head) const;
  void relayEvents(const net::ReplyPart& part);
  void noteOutput();
  void relayPlain(const net::ReplyPart& part);
  void pass(std::string_view bytes);
  void complete(std::string_view bytes);
  void settle(Ending ending);
  void fail(Ending ending, const Rejection& error);

  Call& call_;
  const net::Responder& responder_;
  net::ClientRequest& request_;  ///< emptied when the reply's head comes
  const Expectation& expected_;
  std::string headers_;         ///< until they are sent
  std::size_t ownHeaderBytes_;  ///< how much of `headers_` is the gateway's
  std::string body_;            ///< of a plain reply; only its end if it is very large
  llm::StreamMeter meter_;
  Outcome outcome_{.status = 0};
  std::int64_t nextProgress_;  ///< the output at which the Engine is next told
  Mode mode_ = Mode::Awaited;
  bool started_ = false;  ///< the client has the reply's head
  bool settled_ = false;
};

}  // namespace sluice::gateway
