#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/traffic.hpp"
#include "net/http.hpp"

namespace sluice::gateway {

inline constexpr std::string_view kModelsPath = "/v1/models";

/// The metered endpoint at exactly this path.
std::optional<Endpoint> meteredEndpointAt(std::string_view path);

/// The endpoint that serves a request, if any does. `pass` has the operator's further patterns.
std::optional<Endpoint> routeOf(const net::HttpRequest& request,
                                const std::vector<std::string>& pass);

/// Whose conventions a client expects for errors and keys: `Messages` for Anthropic's, and `Chat`
/// for OpenAI's.
Endpoint dialectOf(std::string_view path);
Endpoint dialectOf(const net::HttpRequest& request);

}  // namespace sluice::gateway
