#pragma once

// Addresses as they are written in the file and on the command line. A parser that gives no
// optional throws an Error.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sluice {

struct Address {
  std::string host;  ///< an IP address without brackets, or a name
  std::uint16_t port = 0;

  bool isLoopback() const;
  bool operator==(const Address&) const = default;
};

/// `127.0.0.1:8080`, `[::1]:8080` or `localhost:8080`. A port alone is on 127.0.0.1.
Address parseAddress(std::string_view text);
std::string formatAddress(const Address& address);

/// An IPv6 address in network order; IPv4 is mapped to ::ffff:a.b.c.d.
using IpBytes = std::array<std::uint8_t, 16>;

std::optional<IpBytes> parseIp(std::string_view text);

struct Subnet {
  IpBytes base{};
  unsigned prefix = 128;  ///< in bits of `base`

  bool contains(const IpBytes& address) const;
  bool operator==(const Subnet&) const = default;
};

/// `10.0.0.0/8`, `fd00::/8`, or one address.
Subnet parseSubnet(std::string_view text);

struct UpstreamUrl {
  std::string text;  ///< as written
  bool mock = false;
  bool tls = false;
  Address address;
  std::string prefix;  ///< what goes before `/v1/...`: empty, or such as `/openai`

  bool operator==(const UpstreamUrl&) const = default;
};

/// An http or https URL, with or without `/v1`; or `mock`.
UpstreamUrl parseUpstreamUrl(std::string_view text);

}  // namespace sluice
