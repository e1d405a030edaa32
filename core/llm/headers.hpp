#pragma once

// The dialects' headers. Each `append` adds whole "name: value\r\n" lines to `head`.

#include <span>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "base/traffic.hpp"

namespace sluice::llm {

/// Sends `key` in the header `name`; if that is empty, in the one that the dialect expects.
/// `Authorization` gets "Bearer " before the key.
void appendUpstreamAuth(std::string& head, Endpoint endpoint, std::string_view name,
                        std::string_view key);

enum class QuotaKind : std::uint8_t { Requests, Tokens, Concurrency };

/// One limit, as a request left it.
struct QuotaReport {
  QuotaKind kind = QuotaKind::Requests;
  std::string_view name;  ///< any bytes
  std::int64_t limit = 0;
  Duration period{};           ///< zero for a limit on what is held
  std::int64_t remaining = 0;  ///< debt is sent as zero
  Duration untilWhole{};
};

/// Takes at most one report of each kind. Requests and tokens go in OpenAI's `x-ratelimit-*` and,
/// for `Messages`, in Anthropic's `anthropic-ratelimit-*` too. Requests and concurrency go in the
/// IETF's `RateLimit` and `RateLimit-Policy`, which have no unit for tokens.
void appendQuotaHeaders(std::string& head, Endpoint endpoint, std::span<const QuotaReport> reports,
                        Time now);

/// Whether an upstream's header, in any letter case, tells of its own quota.
bool isQuotaHeader(std::string_view name);

/// The names that `appendQuotaHeaders` may send, as a list for `Access-Control-Expose-Headers`.
std::string_view quotaHeaderNames();

}  // namespace sluice::llm
