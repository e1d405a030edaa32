#include "net/http.hpp"

#include <algorithm>
#include <array>

#include <boost/beast/http/rfc7230.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/url/parse.hpp>

#include "base/chars.hpp"

namespace sluice::net {

void appendHeader(std::string& lines, std::string_view name, std::string_view value) {
  const std::size_t start = lines.size();
  lines.resize(start + name.size() + value.size() + 4);
  char* out = std::ranges::copy(name, lines.data() + start).out;
  *out++ = ':';
  *out++ = ' ';
  for (const char c : value) *out++ = chars::isControl(c) ? ' ' : c;
  *out++ = '\r';
  *out = '\n';
}

std::string_view reasonPhrase(int status) {
  namespace http = boost::beast::http;
  const http::status known = http::int_to_status(static_cast<unsigned>(status));
  if (known == http::status::unknown) return {};
  const auto phrase = http::obsolete_reason(known);
  return {phrase.data(), phrase.size()};
}

void Headers::add(std::string_view name, std::string_view value) {
  const std::size_t offset = text_.size();
  entries_.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(name.size()),
                      static_cast<std::uint32_t>(value.size())});
  text_.append(name).append(value);
  std::ranges::transform(name, text_.data() + offset, [](char c) { return chars::lower(c); });
}

void Headers::clear() {
  text_.clear();
  entries_.clear();
}

std::optional<std::string_view> Headers::find(std::string_view name) const {
  for (std::size_t i = 0; i < size(); ++i) {
    if (const Header header = (*this)[i]; header.name == name) return header.value;
  }
  return std::nullopt;
}

bool isHopByHop(std::string_view name, std::string_view connection) {
  static constexpr std::array<std::string_view, 10> kAlways = {
      "connection",       "content-length",
      "keep-alive",       "proxy-authenticate",
      "proxy-connection", "te",
      "trailer",          "transfer-encoding",
      "upgrade",          "proxy-authorization"};
  if (std::ranges::find(kAlways, name) != kAlways.end()) return true;
  if (connection.size() < name.size() || connection == "keep-alive") return false;
  return boost::beast::http::token_list({connection.data(), connection.size()})
      .exists({name.data(), name.size()});
}

std::string_view bearerToken(const Headers& headers) {
  constexpr std::string_view kScheme = "bearer ";
  std::string_view value = headers.get("authorization");
  if (!chars::startsIgnoringCase(value, kScheme)) return {};
  value.remove_prefix(std::min(value.find_first_not_of(' ', kScheme.size()), value.size()));
  return value;
}

std::optional<std::string> HttpRequest::parameter(std::string_view name) const {
  const auto url = boost::urls::parse_origin_form(target);
  if (!url) return std::nullopt;
  for (const auto& parameter : url->params(boost::urls::encoding_opts(/*space_as_plus_=*/true))) {
    if (parameter.key == name) return parameter.value;
  }
  return std::nullopt;
}

}  // namespace sluice::net
