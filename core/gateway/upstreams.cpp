#include "gateway/upstreams.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/wildcard.hpp"

namespace sluice::gateway {
namespace {

std::string keyOf(const UpstreamSettings& settings) {
  if (settings.apiKeyEnv.empty()) return {};
  // A key read from a file often brings its line break along.
  std::string key(chars::trim(environmentVariable(settings.apiKeyEnv)));
  if (key.empty() || key.find_first_of("\r\n") != std::string::npos) {
    throw Error(fmt::format("upstream {} takes its key from the variable {}, which {}",
                            settings.name, settings.apiKeyEnv,
                            key.empty() ? "is not set" : "holds more than one line"));
  }
  return key;
}

}  // namespace

Upstreams::Upstreams(const std::vector<UpstreamSettings>& settings, const Address& mock) {
  if (settings.empty()) {
    throw Error("there is no upstream: add [upstreams.main] with a url, which may be \"mock\"");
  }
  for (const UpstreamSettings& given : settings) {
    Upstream upstream{
        .index = upstreams_.size(),
        .name = given.name,
        .url = given.url,
        .client = {.connectTimeout = given.connectTimeout, .idleTimeout = given.idleTimeout},
        .authHeader = given.auth,
        .key = keyOf(given)};
    if (given.url.mock) upstream.url.address = mock;
    if (given.url.tls) upstream.client.tls = net::TlsContext::client(given.caFile);
    for (const std::string& pattern : given.models) patterns_.push_back({pattern, upstream.index});
    upstreams_.push_back(std::move(upstream));
  }
  std::ranges::stable_sort(patterns_, moreSpecific, &Pattern::text);
}

const Upstream* Upstreams::serving(std::string_view model) const {
  for (const Pattern& pattern : patterns_) {
    if (matchesWildcard(pattern.text, model)) return &upstreams_[pattern.upstream];
  }
  return nullptr;
}

}  // namespace sluice::gateway
