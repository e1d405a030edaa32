#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "policy/address.hpp"

namespace sluice::net {

/// It may have brackets or a port, as proxies write them.
std::optional<IpBytes> parseForwardedIp(std::string_view text);

/// One spelling for each address; a mapped IPv4 address is written as IPv4.
std::string formatIp(const IpBytes& bytes);

}  // namespace sluice::net
