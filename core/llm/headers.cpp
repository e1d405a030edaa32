#include "llm/headers.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/instant.hpp"

namespace sluice::llm {
namespace {

/// These lines are on every reply, so they are put together on the stack, with no format to parse.
class HeaderLines {
public:
  template <class... Parts>
  void add(const Parts&... parts) {
    (put(parts), ...);
  }

  /// As OpenAI spells it, rounded up: 12ms, 2.7s, 6m0s, 1h0m0s.
  void addDuration(Duration duration) {
    const std::int64_t millis = std::chrono::ceil<std::chrono::milliseconds>(duration).count();
    if (millis <= 0) return add("0s");
    if (millis < 1000) return add(millis, "ms");
    const std::int64_t seconds = millis / 1000;
    if (seconds >= 3600) add(seconds / 3600, "h");
    if (seconds >= 60) add(seconds / 60 % 60, "m");
    add(seconds % 60);
    std::int64_t fraction = millis % 1000;
    if (fraction != 0) add(".");
    for (; fraction != 0; fraction = fraction % 100 * 10) add(fraction / 100);
    add("s");
  }

  /// A structured field's string holds only printable ASCII.
  void addQuoted(std::string_view text) {
    buffer_.push_back('"');
    for (const char c : text) {
      if (c == '"' || c == '\\') buffer_.push_back('\\');
      buffer_.push_back(c >= ' ' && c <= '~' ? c : '?');
    }
    buffer_.push_back('"');
  }

  std::string_view text() const { return {buffer_.data(), buffer_.size()}; }

private:
  [[gnu::always_inline]] void put(std::string_view text) {
    const std::size_t size = buffer_.size();
    buffer_.resize(size + text.size());
    std::copy(text.begin(), text.end(), buffer_.data() + size);
  }
  void put(std::int64_t number) {
    const fmt::format_int digits(std::max<std::int64_t>(number, 0));
    put({digits.data(), digits.size()});
  }

  fmt::basic_memory_buffer<char, 1024> buffer_;
};

std::string_view unitOfQuota(const QuotaReport& report) {
  return report.kind == QuotaKind::Requests ? "requests" : "tokens";
}

std::int64_t wholeSecondsIn(Duration duration) {
  return std::chrono::ceil<std::chrono::seconds>(duration).count();
}

void addOpenAiQuota(HeaderLines& lines, const QuotaReport& report) {
  const std::string_view unit = unitOfQuota(report);
  lines.add("x-ratelimit-limit-", unit, ": ", report.limit, "\r\nx-ratelimit-remaining-", unit,
            ": ", report.remaining, "\r\nx-ratelimit-reset-", unit, ": ");
  lines.addDuration(report.untilWhole);
  lines.add("\r\n");
}

void addAnthropicQuota(HeaderLines& lines, const QuotaReport& report, Time now) {
  const std::string_view unit = unitOfQuota(report);
  const Time reset = std::chrono::ceil<std::chrono::seconds>(now + report.untilWhole);
  lines.add("anthropic-ratelimit-", unit, "-limit: ", report.limit, "\r\nanthropic-ratelimit-",
            unit, "-remaining: ", report.remaining, "\r\nanthropic-ratelimit-", unit,
            "-reset: ", formatInstant(reset), "\r\n");
}

/// A header that lists the limits on requests and concurrency, if there are any.
template <class AddParameters>
void addIetfList(HeaderLines& lines, std::string_view start, std::span<const QuotaReport> reports,
                 AddParameters addParameters) {
  bool isEmpty = true;
  for (const QuotaReport& report : reports) {
    if (report.kind == QuotaKind::Tokens) continue;
    lines.add(std::exchange(isEmpty, false) ? start : ", ");
    lines.addQuoted(report.name);
    addParameters(report);
  }
  if (!isEmpty) lines.add("\r\n");
}

/// So that adding it to the present cannot overflow.
constexpr Duration kLongestReset = std::chrono::years(100);

}  // namespace

void appendUpstreamAuth(std::string& head, Endpoint endpoint, std::string_view name,
                        std::string_view key) {
  constexpr std::string_view kAuthorization = "authorization";
  if (name.empty()) name = endpoint == Endpoint::Messages ? "x-api-key" : kAuthorization;
  const bool isBearer = chars::equalsIgnoringCase(name, kAuthorization);
  head.append(name).append(isBearer ? ": Bearer " : ": ").append(key).append("\r\n");
}

void appendQuotaHeaders(std::string& head, Endpoint endpoint, std::span<const QuotaReport> reports,
                        Time now) {
  HeaderLines lines;
  for (QuotaReport report : reports) {
    if (report.kind == QuotaKind::Concurrency) continue;
    report.untilWhole = std::min(report.untilWhole, kLongestReset);
    addOpenAiQuota(lines, report);
    if (endpoint == Endpoint::Messages) addAnthropicQuota(lines, report, now);
  }
  addIetfList(lines, "RateLimit-Policy: ", reports, [&](const QuotaReport& report) {
    lines.add(";q=", report.limit);
    if (report.kind == QuotaKind::Concurrency) return lines.add(R"(;qu="concurrent-requests")");
    lines.add(";w=", wholeSecondsIn(report.period));
  });
  addIetfList(lines, "RateLimit: ", reports, [&](const QuotaReport& report) {
    lines.add(";r=", report.remaining);
    if (report.kind == QuotaKind::Concurrency) return;
    lines.add(";t=", wholeSecondsIn(std::min(report.untilWhole, kLongestReset)));
  });
  head += lines.text();
}

bool isQuotaHeader(std::string_view name) {
  return chars::startsIgnoringCase(name, "x-ratelimit-") ||
         chars::startsIgnoringCase(name, "ratelimit") ||
         chars::startsIgnoringCase(name, "anthropic-ratelimit-");
}

std::string_view quotaHeaderNames() {
  static const std::string names = [] {
    std::string list = "RateLimit, RateLimit-Policy";
    for (const std::string_view unit : {"requests", "tokens"}) {
      for (const std::string_view part : {"limit", "remaining", "reset"}) {
        list += fmt::format(", x-ratelimit-{0}-{1}, anthropic-ratelimit-{1}-{0}", part, unit);
      }
    }
    return list;
  }();
  return names;
}

}  // namespace sluice::llm
