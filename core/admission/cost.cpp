#include "admission/cost.hpp"

#include <algorithm>

#include "limits/tally.hpp"

namespace sluice {
namespace {

/// A server's figures, made non-negative and consistent, so that no report can mint tokens.
Usage believable(Usage usage) {
  usage.input = std::clamp<std::int64_t>(usage.input, 0, kMaxTokens);
  usage.output = std::clamp<std::int64_t>(usage.output, 0, kMaxTokens);
  usage.cachedInput = std::clamp<std::int64_t>(usage.cachedInput, 0, usage.input);
  usage.cacheWrite = std::clamp<std::int64_t>(usage.cacheWrite, 0, usage.input - usage.cachedInput);
  return usage;
}

}  // namespace

std::int64_t priceOf(const Usage& usage, const Price& price) {
  const std::int64_t plainInput = usage.input - usage.cachedInput - usage.cacheWrite;
  const Wide perMillion =
      Wide{plainInput} * price.input + Wide{usage.cachedInput} * price.cachedInput +
      Wide{usage.cacheWrite} * price.cacheWrite + Wide{usage.output} * price.output;
  return static_cast<std::int64_t>(std::min<Wide>(divideUp(perMillion, 1'000'000), kMaxAmount + 1));
}

Settlement settlementOf(const Outcome& outcome, const Usage& held,
                        const std::optional<Price>& price, Time now) {
  Settlement settlement{.ending = outcome.ending,
                        .status = outcome.status,
                        .firstToken = outcome.firstToken,
                        .at = now};
  if (outcome.ending == Ending::NotSent || outcome.ending == Ending::UpstreamError) {
    settlement.basis = Basis::Refunded;
  } else if (outcome.usage) {
    settlement.basis = Basis::Reported;
    settlement.charged = believable(*outcome.usage);
  } else if (outcome.seen) {
    settlement.basis = Basis::Counted;
    settlement.charged = believable(*outcome.seen);
    if (settlement.charged.input == 0) settlement.charged.input = held.input;
  } else {
    settlement.basis = Basis::Reserved;
    settlement.charged = held;
  }
  if (price) settlement.nanoUsd = priceOf(settlement.charged, *price);
  return settlement;
}

}  // namespace sluice
