#include "admin/target.hpp"

#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/split.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/number.hpp"

namespace sluice::admin {

namespace {

/// People type `wait>2s` into curl as it is, and curl sends it so.
std::string withFilterSignsEncoded(std::string_view target) {
  std::string encoded;
  for (const char c : target) {
    if (c == '<' || c == '>' || c == '"') {
      encoded += percentEncoded({&c, 1});
    } else {
      encoded += c;
    }
  }
  return encoded;
}

std::vector<std::string> splitAt(std::string_view text, char separator) {
  std::vector<std::string> parts;
  if (!text.empty()) boost::split(parts, text, [=](char c) { return c == separator; });
  return parts;
}

}  // namespace

Target::Target(std::string_view text) {
  const std::string encoded = withFilterSignsEncoded(text);
  const auto url = boost::urls::parse_origin_form(encoded);
  if (!url) throw Error("the path or the query is not properly percent-encoded");
  for (const auto& segment : url->segments()) segments_.push_back(segment);
  for (const auto& parameter : url->params(boost::urls::encoding_opts(/*space_as_plus_=*/true))) {
    if (!parameter.key.empty()) parameters_[parameter.key] = parameter.value;
  }
}

bool Target::matches(std::string_view pattern) const {
  return std::ranges::equal(splitAt(pattern.substr(1), '/'), segments_,
                            [](const auto& wanted, const auto& found) {
                              return wanted == "*" ? !found.empty() : wanted == found;
                            });
}

void Target::allowOnly(std::string_view known) const {
  const auto names = splitAt(known, ' ');
  for (const auto& [name, value] : parameters_) {
    if (std::ranges::find(names, name) != names.end()) continue;
    if (names.empty()) throw Error("this call takes no parameters");
    throw Error(fmt::format("\"{}\" is no parameter of this call; it takes {}", name,
                            fmt::join(names, ", ")));
  }
}

std::string Target::text(std::string_view name) const {
  const auto found = parameters_.find(name);
  return found == parameters_.end() ? "" : found->second;
}

bool Target::flag(std::string_view name) const {
  return indexAmong(name, {"false", "true"}) == 1U;
}

std::optional<std::int64_t> Target::integer(std::string_view name, std::int64_t least,
                                            std::int64_t most) const {
  const std::string digits = text(name);
  if (digits.empty()) return std::nullopt;
  const auto value = parseNumber<std::int64_t>(digits);
  if (!value || *value < least || *value > most) {
    throw Error(fmt::format("{} must be a whole number from {} to {}", name, least, most));
  }
  return value;
}

std::optional<std::size_t> Target::indexAmong(std::string_view name,
                                              const std::vector<std::string_view>& choices) const {
  const std::string value = text(name);
  if (value.empty()) return std::nullopt;
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end()) {
    throw Error(fmt::format("{} must be one of {}", name, fmt::join(choices, ", ")));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

std::string percentEncoded(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::string withQuery(std::string target, Parameters parameters) {
  for (const auto& [name, value] : parameters) {
    if (value.empty()) continue;
    target += target.find('?') == std::string::npos ? '?' : '&';
    target.append(name).append("=").append(percentEncoded(value));
  }
  return target;
}

}  // namespace sluice::admin
