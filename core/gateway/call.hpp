#pragma once

#include <memory>
#include <variant>

#include <boost/intrusive/list_hook.hpp>

#include "admission/engine.hpp"
#include "gateway/relay.hpp"
#include "gateway/ruling.hpp"
#include "llm/counting.hpp"
#include "llm/request.hpp"

namespace sluice::gateway {

class EngineDriver;
class Station;
struct Upstream;

/// A request from a known caller, before its body has been read.
struct Arrival {
  Request request;
  bool mayNameUser = false;
  Endpoint dialect = Endpoint::Chat;
  net::ClientRequest outgoing;
  std::string corsHeaders;
};

/// One request's way through the gateway: metered, decided, relayed and settled. It lives on its
/// station's loop, and keeps itself alive until it ends.
class Call final : public std::enable_shared_from_this<Call>,
                   public boost::intrusive::list_base_hook<>,
                   private Applicant {
public:
  Call(Station& station, Arrival arrival, net::Responder responder);
  virtual ~Call() = default;

  void begin(const PolicyPtr& policy);

  /// Ends it now, with an error for the client, because the gateway is stopping.
  void cutOff();

  // For its relay.
  bool isOnEnginesThread() const;
  void reportProgress(std::int64_t outputTokens);
  void settle(const Outcome& outcome);
  void end();

private:
  enum class Stage : std::uint8_t { Metering, Deciding, Relaying, Ended };

  struct Reading {
    std::variant<llm::MeteredRequest, llm::BadRequest> metered;
    std::optional<llm::CountCall> countCall;
  };

  Reading read(const Policy& policy) const;
  void readElsewhere(const PolicyPtr& policy);
  void onRead(Reading reading);
  void describe(llm::MeteredRequest& metered);
  void countUpstream(llm::CountCall countCall);
  void submit();
  void onDecision(Ticket ticket, const Decision& decision) override;
  void onRuling(Ruling ruling);
  void onClientLeft();
  void withdraw();
  void endWith(const Rejection& rejection);

  Station& station_;
  net::Loop& loop_;
  EngineDriver& driver_;
  std::shared_ptr<Call> self_;
  Stage stage_ = Stage::Metering;
  Arrival arrival_;  ///< other threads read it while the stage is `Metering` or `Deciding`
  net::Responder responder_;
  const Upstream* upstream_ = nullptr;
  Relay::Expectation expectation_;
  std::optional<Relay> relay_;
  Ticket ticket_;  ///< only for the Engine's thread
};

}  // namespace sluice::gateway
