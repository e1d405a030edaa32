#pragma once

// Where a request comes from: its address, and the web page that made it, if one did.

#include <optional>

#include "gateway/rejection.hpp"
#include "policy/settings.hpp"

namespace sluice::gateway {

/// The peer's, or behind trusted proxies the last one in `X-Forwarded-For` that is not theirs.
std::string clientAddress(const net::HttpRequest& request, const std::vector<Subnet>& trusted);

/// For callers with no key, lest a web page spend the upstream's: refuses an origin that is not
/// listed, and on loopback a host name that some page may have pointed there.
std::optional<Rejection> refuseForeignPage(const net::Headers& headers,
                                           const GatewaySettings& settings);

/// What lets a listed origin read a reply and its quota headers. Empty for any other request.
std::string corsHeaders(const net::Headers& headers, const GatewaySettings& settings);

bool isPreflight(const net::HttpRequest& request);
void answerPreflight(const net::Headers& headers, const GatewaySettings& settings,
                     const net::Responder& responder);

}  // namespace sluice::gateway
