#include "gateway/routes.hpp"

#include <algorithm>

#include "base/chars.hpp"
#include "base/wildcard.hpp"
#include "llm/counting.hpp"

namespace sluice::gateway {
namespace {

constexpr std::array kMeteredEndpoints = {Endpoint::Chat, Endpoint::Completions,
                                          Endpoint::Embeddings, Endpoint::Responses,
                                          Endpoint::Messages};

/// Whether every server reads `path` as it is written. One that a server might decode or tidy could
/// match a pattern here and be another route there.
bool isLiteral(std::string_view path) {
  return path.starts_with('/') && path.find_first_of("%\\;#") == std::string_view::npos &&
         path.find("//") == std::string_view::npos && path.find("/.") == std::string_view::npos;
}

bool resemblesMetered(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  return std::ranges::any_of(kMeteredEndpoints, [&](Endpoint endpoint) {
    return chars::equalsIgnoringCase(path, pathOf(endpoint));
  });
}

}  // namespace

std::optional<Endpoint> meteredEndpointAt(std::string_view path) {
  const auto* found =
      std::ranges::find(kMeteredEndpoints, path, [](Endpoint it) { return pathOf(it); });
  return found == kMeteredEndpoints.end() ? std::nullopt : std::optional(*found);
}

std::optional<Endpoint> routeOf(const net::HttpRequest& request,
                                const std::vector<std::string>& pass) {
  const std::string_view path = request.path();
  const std::string_view method = request.method;
  if (method == "POST") {
    if (const auto metered = meteredEndpointAt(path)) return metered;
    if (path == llm::kMessagesCountPath || path == llm::kResponsesCountPath)
      return Endpoint::Passed;
  }
  if (method == "GET" && path == kModelsPath) return Endpoint::Passed;
  if (!isLiteral(path) || (method != "GET" && resemblesMetered(path))) return std::nullopt;
  const auto matches = [&](const std::string& pattern) { return matchesWildcard(pattern, path); };
  return std::ranges::any_of(pass, matches) ? std::optional(Endpoint::Passed) : std::nullopt;
}

Endpoint dialectOf(std::string_view path) {
  return path.starts_with(pathOf(Endpoint::Messages)) ? Endpoint::Messages : Endpoint::Chat;
}

Endpoint dialectOf(const net::HttpRequest& request) {
  const std::string_view path = request.path();
  const bool isAnthropic = !meteredEndpointAt(path) && request.headers.find("anthropic-version");
  return isAnthropic ? Endpoint::Messages : dialectOf(path);
}

}  // namespace sluice::gateway
