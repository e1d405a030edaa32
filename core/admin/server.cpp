#include "admin/server.hpp"

#include "policy/keys.hpp"

namespace sluice::admin {

namespace {

net::ServerOptions adminServerOptions(const AdminSettings& settings) {
  checkExposure(settings);
  net::ServerOptions options;
  if (settings.tls.enabled()) {
    options.tls = net::TlsContext::server(settings.tls.certificate, settings.tls.key);
  }
  options.maxBodyBytes = std::size_t{32} << 20;
  options.maxIncomingBytes = 2 * options.maxBodyBytes;
  options.maxConnections = 1000;
  return options;
}

std::string commonHeaders(std::optional<Role> role) {
  std::string headers = "cache-control: no-store\r\nx-content-type-options: nosniff\r\n";
  if (role) net::appendHeader(headers, kRoleHeader, nameOf(*role));
  return headers;
}

void deliver(const net::Responder& responder, const Response& response,
             std::optional<Role> role = {}) {
  std::string headers = commonHeaders(role);
  net::appendHeader(headers, "content-type", response.contentType);
  if (!response.etag.empty()) net::appendHeader(headers, "etag", response.etag);
  if (response.status == 401) net::appendHeader(headers, "www-authenticate", "Bearer");
  responder.send(response.status, headers, response.body);
}

}  // namespace

Server::Server(net::Loop& loop, Api& api, Monitor& monitor, const AdminSettings& settings,
               const Tokens& tokens)
    : loop_(loop),
      api_(api),
      home_(monitor.driver().home()),
      adminDigest_(sha256Hex(tokens.admin)),
      viewerDigest_(sha256Hex(tokens.viewer)),
      events_(loop, monitor),
      server_(loop, adminServerOptions(settings), std::bind_front(&Server::serve, this),
              std::bind_front(&Server::letIn, this)),
      address_(server_.listen(settings.listen)) {}

// Comparing digests takes no longer for a guess that is nearly right.
std::optional<Role> Server::roleOf(std::string_view token) const {
  if (token.empty()) return std::nullopt;
  const std::string digest = sha256Hex(token);
  if (digest == viewerDigest_) return Role::Viewer;
  return digest == adminDigest_ ? std::optional(Role::Admin) : std::nullopt;
}

std::optional<Role> Server::letIn(const net::HttpRequest& head,
                                  const net::Responder& responder) const {
  const std::string_view token = net::bearerToken(head.headers);
  const auto role = roleOf(token);
  if (!role) {
    deliver(responder,
            failure(401, token.empty() ? "send the admin token as Authorization: Bearer"
                                       : "that is not this gateway's admin or viewer token"));
  }
  return role;
}

void Server::serve(net::HttpRequest& request, const net::Responder& responder) {
  const std::string_view path = request.path();
  if (path == "/healthz" || path == "/readyz") return probe(path, responder);

  const auto role = letIn(request, responder);
  if (!role) return;
  if (path == kEventsPath && request.method == "GET") {
    if (events_.add(responder, commonHeaders(role))) return;
    return deliver(responder, failure(kUnavailable, "too many consoles are watching"), role);
  }
  api_.handle({.method = request.method,
               .target = request.target,
               .ifMatch = std::string(request.headers.get("if-match")),
               .body = std::move(request.body)},
              {*role, std::string(request.peer)}, [this, responder, role](Response response) {
                loop_.post([responder, role, response = std::move(response)] {
                  deliver(responder, response, role);
                });
              });
}

// The answer goes by way of the loop that carries traffic, so that a stuck one fails the probe.
void Server::probe(std::string_view path, const net::Responder& responder) {
  const bool ready = path == "/healthz" || !draining_;
  const Response response{.status = ready ? 200 : kUnavailable,
                          .contentType = "text/plain",
                          .body = ready ? "ok\n" : "draining\n"};
  home_.post([=, this] { loop_.post([=] { deliver(responder, response); }); });
}

}  // namespace sluice::admin
