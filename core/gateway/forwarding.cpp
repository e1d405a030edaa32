#include "gateway/forwarding.hpp"

#include <algorithm>
#include <ctime>

#include "base/number.hpp"
#include "gateway/buffers.hpp"
#include "gateway/rejection.hpp"
#include "llm/headers.hpp"

namespace sluice::gateway {
namespace {

using namespace std::string_view_literals;

constexpr std::array kWithheldFromUpstream = {
    // The gateway's own business.
    "host"sv, "expect"sv, "accept-encoding"sv, "authorization"sv, "x-api-key"sv, "api-key"sv,
    "x-user-id"sv, "x-priority"sv,
    // Where the request came from.
    "cookie"sv, "origin"sv, "referer"sv, "forwarded"sv, "x-real-ip"sv,
    // These would choose whose account the upstream's key bills, or a route that was not checked.
    "openai-organization"sv, "openai-project"sv, "x-http-method-override"sv, "x-original-url"sv,
    "x-rewrite-url"sv};

constexpr std::array kWithheldFromClient = {
    "set-cookie"sv,          "alt-svc"sv,        "strict-transport-security"sv,
    "openai-organization"sv, "openai-project"sv, "anthropic-organization-id"sv};

bool isAmong(const auto& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::optional<Duration> waitOf(std::string_view text, double unitSeconds) {
  constexpr double kLongestSeconds = 1e9;
  const double number = parseNumber<double>(text).value_or(-1);
  if (number < 0) return std::nullopt;
  return fromSeconds(std::min(number * unitSeconds, kLongestSeconds));
}

}  // namespace

std::string upstreamHeaders(const net::Headers& headers, bool isMetered,
                            const std::vector<std::string>& upstreamAuth) {
  std::string lines = takeBuffer();
  lines += "accept-encoding: identity\r\n";  // so that usage can be read
  if (isMetered) lines += kJsonType;
  const std::string_view connection = headers.get("connection");
  for (std::size_t i = 0; i < headers.size(); ++i) {
    const auto [name, value] = headers[i];
    const bool describesBody = name == "content-type" || name == "content-encoding";
    if ((isMetered && describesBody) || isAmong(kWithheldFromUpstream, name) ||
        net::isHopByHop(name, connection) || name.starts_with("x-forwarded-") ||
        isAmong(upstreamAuth, name)) {
      continue;
    }
    net::appendHeader(lines, name, value);
  }
  return lines;
}

void appendReplyHeaders(std::string& lines, const net::Headers& headers) {
  const std::string_view connection = headers.get("connection");
  for (std::size_t i = 0; i < headers.size(); ++i) {
    const auto [name, value] = headers[i];
    if (net::isHopByHop(name, connection) || isAmong(kWithheldFromClient, name) ||
        name.starts_with("access-control-") || name.starts_with("x-sluice-") ||
        llm::isQuotaHeader(name)) {
      continue;
    }
    net::appendHeader(lines, name, value);
  }
}

std::optional<Duration> statedWait(const net::Headers& headers, Time now) {
  if (const auto precise = waitOf(headers.get("retry-after-ms"), 1e-3)) return precise;
  const std::string text(headers.get("retry-after"));
  if (const auto seconds = waitOf(text, 1)) return seconds;
  std::tm date{};
  if (!strptime(text.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &date)) return std::nullopt;
  return std::max(Time(std::chrono::seconds(timegm(&date))) - now, Duration::zero());
}

}  // namespace sluice::gateway
