#include "gateway/provenance.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/wildcard.hpp"
#include "llm/headers.hpp"
#include "net/ip.hpp"

namespace sluice::gateway {
namespace {

bool isListed(std::string_view origin, const GatewaySettings& settings) {
  return std::ranges::any_of(settings.origins, [&](const std::string& pattern) {
    return matchesWildcard(pattern, origin);
  });
}

bool isOwnHost(std::string_view header, const GatewaySettings& settings) {
  const std::string host = chars::lower(header);
  const std::string name =
      host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
  return Address{name}.isLoopback() || isListed("https://" + host, settings) ||
         isListed("http://" + host, settings);
}

Rejection foreignOrigin() {
  return {403,
          "This web page's Origin may not call the gateway. To allow it, list it under "
          "[gateway] origins.",
          "foreign_origin"};
}

/// Removes the last item of a comma-separated list, and gives it without its spaces.
std::string_view takeLast(std::string_view& list) {
  const std::size_t comma = list.rfind(',');
  const std::string_view item = list.substr(comma + 1);
  list = list.substr(0, comma == std::string_view::npos ? 0 : comma);
  return chars::trim(item);
}

}  // namespace

std::string clientAddress(const net::HttpRequest& request, const std::vector<Subnet>& trusted) {
  const auto isTrusted = [&](const IpBytes& ip) {
    return std::ranges::any_of(trusted, [&](const Subnet& subnet) { return subnet.contains(ip); });
  };
  std::optional<IpBytes> nearest = trusted.empty() ? std::nullopt : parseIp(request.peer);
  if (!nearest) return std::string(request.peer);

  // From the right, since each proxy appends and the client wrote whatever is on the left.
  for (std::size_t i = request.headers.size(); i-- > 0;) {
    auto [name, list] = request.headers[i];
    while (name == "x-forwarded-for" && !list.empty()) {
      const auto next = net::parseForwardedIp(takeLast(list));
      if (!next || !isTrusted(*nearest)) return net::formatIp(*nearest);
      nearest = next;
    }
  }
  return net::formatIp(*nearest);
}

std::optional<Rejection> refuseForeignPage(const net::Headers& headers,
                                           const GatewaySettings& settings) {
  const auto origin = headers.find("origin");
  if (origin && !isListed(*origin, settings)) return foreignOrigin();
  const auto host = headers.find("host");
  if (!host || isOwnHost(*host, settings) || !settings.listen.isLoopback()) return std::nullopt;
  return Rejection{403,
                   "A request with no key must name localhost in its Host header. Send a key, or "
                   "list this host's origin under [gateway] origins.",
                   "foreign_host"};
}

std::string corsHeaders(const net::Headers& headers, const GatewaySettings& settings) {
  const auto origin = settings.origins.empty() ? std::nullopt : headers.find("origin");
  if (!origin || !isListed(*origin, settings)) return {};
  return fmt::format(
      "access-control-allow-origin: {}\r\nvary: origin\r\n"
      "access-control-expose-headers: {}, retry-after, retry-after-ms, x-should-retry, "
      "x-sluice-request-id, x-sluice-reason, x-sluice-limit\r\n",
      *origin, llm::quotaHeaderNames());
}

bool isPreflight(const net::HttpRequest& request) {
  return std::string_view(request.method) == "OPTIONS" &&
         request.headers.find("access-control-request-method");
}

void answerPreflight(const net::Headers& headers, const GatewaySettings& settings,
                     const net::Responder& responder) {
  std::string lines = corsHeaders(headers, settings);
  if (lines.empty()) return reject(responder, Endpoint::Chat, foreignOrigin());
  net::appendHeader(lines, "access-control-allow-methods",
                    headers.get("access-control-request-method"));
  net::appendHeader(lines, "access-control-allow-headers",
                    headers.get("access-control-request-headers"));
  net::appendHeader(lines, "access-control-max-age", "7200");
  responder.send(204, lines, {});
}

}  // namespace sluice::gateway
