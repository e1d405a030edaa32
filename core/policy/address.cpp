#include "policy/address.hpp"

#include <arpa/inet.h>
#include <boost/url/parse.hpp>
#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/error.hpp"
#include "base/number.hpp"

namespace sluice {
namespace {

constexpr unsigned kMappedPrefix = 96;
constexpr Subnet kLoopbackV4{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 127}, kMappedPrefix + 8};
constexpr IpBytes kLoopbackV6{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};

}  // namespace

std::optional<IpBytes> parseIp(std::string_view text) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size()) return std::nullopt;
  text.copy(terminated.data(), text.size());
  IpBytes bytes = kLoopbackV4.base;
  const bool v6 = text.find(':') != std::string_view::npos;
  const int parsed = v6 ? inet_pton(AF_INET6, terminated.data(), bytes.data())
                        : inet_pton(AF_INET, terminated.data(), &bytes[kMappedPrefix / 8]);
  return parsed == 1 ? std::optional(bytes) : std::nullopt;
}

bool Address::isLoopback() const {
  const auto ip = parseIp(host);
  return ip ? kLoopbackV4.contains(*ip) || *ip == kLoopbackV6 : host == "localhost";
}

Address parseAddress(std::string_view text) {
  text = chars::trim(text);
  const std::size_t colon = text.rfind(':');
  std::string_view host = colon == std::string_view::npos ? "" : text.substr(0, colon);
  const auto port = parseNumber<std::uint16_t>(text.substr(colon + 1));
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (colon == 0 || colon == std::string_view::npos) host = "127.0.0.1";
  if (!port || !(bracketed ? parseIp(host).has_value() : chars::isWord(host, ".-_"))) {
    throw Error(fmt::format(R"({} is not HOST:PORT, such as "127.0.0.1:8080" or "[::1]:8080")",
                            chars::excerpt(text)));
  }
  return {chars::lower(host), *port};
}

std::string formatAddress(const Address& address) {
  const bool v6 = address.host.find(':') != std::string::npos;
  return v6 ? fmt::format("[{}]:{}", address.host, address.port)
            : fmt::format("{}:{}", address.host, address.port);
}

bool Subnet::contains(const IpBytes& address) const {
  const std::size_t whole = prefix / 8;
  if (!std::equal(base.begin(), base.begin() + whole, address.begin())) return false;
  return prefix % 8 == 0 || (base[whole] ^ address[whole]) >> (8 - prefix % 8) == 0;
}

Subnet parseSubnet(std::string_view text) {
  const std::size_t slash = text.find('/');
  const unsigned skipped = text.find(':') == std::string_view::npos ? kMappedPrefix : 0;
  const auto base = parseIp(text.substr(0, slash));
  if (base && slash == std::string_view::npos) return {*base};
  const auto bits = parseNumber<std::uint16_t>(text.substr(slash + 1));
  if (!base || !bits || skipped + *bits > 128) {
    throw Error(fmt::format(R"({} is not an address or a range such as "10.0.0.0/8")",
                            chars::excerpt(text)));
  }
  return {*base, skipped + *bits};
}

UpstreamUrl parseUpstreamUrl(std::string_view text) {
  namespace urls = boost::urls;
  UpstreamUrl result{.text = std::string(chars::trim(text))};
  result.mock = chars::lower(result.text) == "mock";
  if (result.mock) return result;

  // These messages leave the URL out, since a wrong one may hold a key.
  const auto url = urls::parse_uri(result.text);
  result.tls = url && url->scheme_id() == urls::scheme::https;
  if (!url || !(result.tls || url->scheme_id() == urls::scheme::http) || url->host().empty()) {
    throw Error(R"(an upstream is "mock" or a URL such as "http://127.0.0.1:8000")");
  }
  if (url->has_userinfo() || url->has_query() || url->has_fragment()) {
    throw Error("an upstream's URL takes no password or query; its key comes from the environment");
  }
  if (url->has_port() && url->port_number() == 0) throw Error("a port is from 1 to 65535");

  const std::uint16_t usualPort = result.tls ? 443 : 80;
  result.address = {chars::lower(url->host_address()),
                    url->has_port() ? url->port_number() : usualPort};
  std::string_view path(url->encoded_path().data(), url->encoded_path().size());
  while (path.ends_with('/')) path.remove_suffix(1);
  if (path.ends_with("/v1")) path.remove_suffix(3);
  if (path.ends_with("/completions") || path.ends_with("/v1/messages")) {
    throw Error("an upstream's URL is the server's base, which ends at /v1 or before it");
  }
  result.prefix = path;
  return result;
}

}  // namespace sluice
