#include "policy/settings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.hpp"

namespace sluice {

void checkExposure(const AdminSettings& admin) {
  if (admin.listen.isLoopback() || admin.tls.enabled() || admin.behindTlsProxy) return;
  throw Error(fmt::format(
      "the admin port on {} would take its token in clear over the network; under [admin], set "
      "tls_cert and tls_key, or behind_tls_proxy = true if a proxy in front provides TLS",
      formatAddress(admin.listen)));
}

bool moreSpecific(std::string_view a, std::string_view b) {
  const auto rank = [](std::string_view pattern) {
    const auto stars = std::ranges::count(pattern, '*');
    return std::tuple(stars > 0, stars - std::ssize(pattern), stars, pattern);
  };
  return rank(a) < rank(b);
}

}  // namespace sluice
