#include "gateway/ruling.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "admission/explain.hpp"
#include "gateway/buffers.hpp"
#include "gateway/rejection.hpp"
#include "llm/errors.hpp"
#include "llm/headers.hpp"

namespace sluice::gateway {
namespace {

std::optional<llm::QuotaKind> quotaKindOf(Unit unit) {
  switch (unit) {
    case Unit::Requests: return llm::QuotaKind::Requests;
    case Unit::Tokens:
    case Unit::InputTokens:
    case Unit::OutputTokens: return llm::QuotaKind::Tokens;
    case Unit::Concurrency: return llm::QuotaKind::Concurrency;
    case Unit::Usd:
    case Unit::TokensInFlight: break;
  }
  return std::nullopt;
}

/// Of each kind, tells of the enforced limit that has least left.
void appendQuota(std::string& lines, const Decision& decision, Endpoint dialect) {
  std::array<llm::QuotaReport, 3> reports;
  auto end = reports.begin();
  for (const Check& check : decision.checks) {
    const auto kind = quotaKindOf(check.limit->unit);
    if (!kind || check.limit->mode != Mode::Enforce) continue;
    const auto place = std::ranges::find(reports.begin(), end, *kind, &llm::QuotaReport::kind);
    if (place != end && place->remaining <= check.left) continue;
    *place = {*kind,      check.limit->name, check.quota.amount, check.quota.period,
              check.left, check.untilWhole};
    if (place == end) ++end;
  }
  llm::appendQuotaHeaders(lines, dialect, {reports.begin(), end}, realNow());
}

}  // namespace

void appendRetryHeaders(std::string& lines, Duration wait, Duration preciseWait) {
  const auto seconds = retryAfterSeconds(wait);
  const auto millis = std::max(std::chrono::ceil<std::chrono::milliseconds>(preciseWait), 1ms);
  net::appendHeader(lines, "retry-after", fmt::format_int(seconds.count()).c_str());
  net::appendHeader(lines, "retry-after-ms", fmt::format_int(millis.count()).c_str());
  if (wait > kLongestRetryWait) lines += "x-should-retry: false\r\n";
}

Ruling rulingOf(const Decision& decision, Endpoint dialect) {
  Ruling ruling{.status = statusOf(decision.reason),
                .headers = takeBuffer(),
                .reservedOutput = decision.reserved.output};
  std::string& lines = ruling.headers;
  net::appendHeader(lines, "x-sluice-request-id", formatRequestId(decision.id));
  appendQuota(lines, decision, dialect);
  if (ruling.admits()) return ruling;

  lines += kJsonType;
  net::appendHeader(lines, "x-sluice-reason", nameOf(decision.reason));
  if (const Check* check = decision.decisiveCheck()) {
    net::appendHeader(lines, "x-sluice-limit", check->limit->name);
  }
  if (decision.retryAfter)
    appendRetryHeaders(lines, *decision.retryAfter, decision.preciseRetryAfter);

  std::string message = headline(decision);
  if (const std::string more = particulars(decision); !more.empty()) message += ' ' + more;
  // Clients look for OpenAI's own code on a 429.
  const std::string_view code = ruling.status == 429 ? "" : nameOf(decision.reason);
  ruling.body = llm::errorBody(dialect, {ruling.status, message, code});
  return ruling;
}

}  // namespace sluice::gateway
