#pragma once

// What tokens come to in each unit, and what a request's end is charged.

#include "admission/decision.hpp"

namespace sluice {

/// Nano-dollars, rounded up.
std::int64_t priceOf(const Usage& usage, const Price& price);

/// What one request with this usage takes of `unit`. Without a price it takes no money.
inline std::int64_t amountOf(Unit unit, const Usage& usage, const std::optional<Price>& price) {
  switch (unit) {
    case Unit::Requests:
    case Unit::Concurrency: return 1;
    case Unit::InputTokens: return usage.input;
    case Unit::OutputTokens: return usage.output;
    case Unit::Usd: return price ? priceOf(usage, *price) : 0;
    case Unit::Tokens:
    case Unit::TokensInFlight: break;
  }
  return usage.total();
}

/// What a limit with `cached = "free"` sees.
constexpr Usage withoutCacheReads(Usage usage) {
  usage.input -= usage.cachedInput;
  usage.cachedInput = 0;
  return usage;
}

/// No count of tokens is taken to be larger, whatever a client or a server says.
inline constexpr std::int64_t kMaxTokens = 1'000'000'000'000;

/// The settlement rules: unknown usage is not zero. `held` is what the request has paid so far.
Settlement settlementOf(const Outcome& outcome, const Usage& held,
                        const std::optional<Price>& price, Time now);

}  // namespace sluice
