#pragma once

#include <deque>

#include <boost/intrusive/list.hpp>

#include "gateway/call.hpp"
#include "gateway/directory.hpp"
#include "gateway/gateway.hpp"
#include "gateway/upstreams.hpp"

namespace sluice::gateway {

/// What all of a gateway's loops share. None of it changes once they run.
struct Site {
  EngineDriver& driver;
  GatewayOptions options;
  const Upstreams& upstreams;
  net::Loop& meterLoop;  ///< where large bodies are read, so that they hold up nobody's stream
};

/// One loop's part of the gateway: it checks who is asking for what, and owns the calls that follow
/// and the connections that they use.
class Station : public std::enable_shared_from_this<Station> {
public:
  Station(const Site& site, net::Loop& loop, net::ServerOptions options);

  net::HttpServer& server() { return server_; }
  net::Loop& loop() const { return loop_; }

  /// Calls `done` once every call has ended and its reply is sent, or at `deadline` when it has cut
  /// off the rest.
  void drain(Time deadline, std::function<void()> done);

  void cutOffCalls();

private:
  friend class Call;

  /// A request that has a route and a known caller.
  struct Entry {
    Endpoint endpoint;
    Endpoint dialect;
    Caller caller;
    std::string cors;
  };

  /// Nothing if the request's head is enough to answer it, which has then been done.
  std::optional<Entry> letIn(const net::HttpRequest& head, const net::Responder& responder);
  void serve(net::HttpRequest& request, const net::Responder& responder);
  std::variant<Caller, Rejection> identify(const net::HttpRequest& request);
  void checkDrained();

  const Site& site_;
  net::Loop& loop_;
  std::vector<std::string> upstreamAuthHeaders_;
  std::uint64_t policyEpoch_ = 0;
  std::optional<Directory> directory_;
  std::deque<net::HttpClient> clients_;  ///< one for each upstream
  boost::intrusive::list<Call> calls_;
  std::size_t bytesBeingMetered_ = 0;  ///< on the meter loop
  std::size_t countCalls_ = 0;         ///< to upstreams' counting endpoints, under way
  Time drainDeadline_ = kNever;
  std::function<void()> onDrained_;
  Alarm drainAlarm_;
  net::HttpServer server_;
};

}  // namespace sluice::gateway
