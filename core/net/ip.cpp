#include "net/ip.hpp"

#include <algorithm>

#include <boost/asio/ip/address.hpp>

namespace sluice::net {

std::optional<IpBytes> parseForwardedIp(std::string_view text) {
  if (text.starts_with('[')) {
    text = text.substr(1, text.find(']') - 1);
  } else if (std::ranges::count(text, ':') == 1) {
    text = text.substr(0, text.find(':'));
  }
  return parseIp(text);
}

std::string formatIp(const IpBytes& bytes) {
  namespace ip = boost::asio::ip;
  const ip::address_v6 address(bytes);
  return address.is_v4_mapped() ? ip::make_address_v4(ip::v4_mapped, address).to_string()
                                : address.to_string();
}

}  // namespace sluice::net
