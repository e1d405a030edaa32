#pragma once

#include <optional>
#include <vector>

#include "net/http_client.hpp"
#include "policy/settings.hpp"

namespace sluice::gateway {

/// An upstream's settings, with what they refer to loaded.
struct Upstream {
  std::size_t index = 0;  ///< in the order of the settings
  std::string name;
  UpstreamUrl url;
  net::ClientOptions client;
  std::string authHeader;  ///< empty: as the dialect expects
  std::string key;         ///< empty for none
};

/// It does not change once made, so every loop shares it.
class Upstreams {
public:
  /// `mock` is where the upstreams that are the built-in mock are found. Throws an Error.
  Upstreams(const std::vector<UpstreamSettings>& settings, const Address& mock);

  const std::vector<Upstream>& all() const { return upstreams_; }

  /// The one with the most specific pattern that matches, or null.
  const Upstream* serving(std::string_view model) const;

private:
  struct Pattern {
    std::string text;
    std::size_t upstream = 0;
  };

  std::vector<Upstream> upstreams_;
  std::vector<Pattern> patterns_;  ///< the most specific first
};

}  // namespace sluice::gateway
