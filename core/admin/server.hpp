#pragma once

#include "admin/api.hpp"
#include "admin/event_streams.hpp"
#include "policy/settings.hpp"

namespace sluice::admin {

struct Tokens {
  std::string admin;
  std::string viewer;  ///< empty: there is none
};

/// The admin port. It lives on `loop`, which carries no traffic, and is destroyed only once all
/// loops have stopped.
class Server {
public:
  /// Listens at once. Throws an Error if it cannot, or if tokens would cross a network in clear.
  Server(net::Loop& loop, Api& api, Monitor& monitor, const AdminSettings& settings,
         const Tokens& tokens);

  const Address& address() const { return address_; }
  void renewCertificate() const { server_.renewCertificate(); }

  /// From now on /readyz fails. Any thread may call it.
  void setDraining() { draining_ = true; }

private:
  void serve(net::HttpRequest& request, const net::Responder& responder);
  void probe(std::string_view path, const net::Responder& responder);
  /// Answers 401 if the request has no role.
  std::optional<Role> letIn(const net::HttpRequest& head, const net::Responder& responder) const;
  std::optional<Role> roleOf(std::string_view token) const;

  net::Loop& loop_;
  Api& api_;
  net::Loop& home_;
  std::string adminDigest_;
  std::string viewerDigest_;
  std::atomic<bool> draining_ = false;
  EventStreams events_;
  net::HttpServer server_;
  Address address_;
};

}  // namespace sluice::admin
