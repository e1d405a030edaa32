#include "sim/tally.hpp"

#include <algorithm>

namespace sluice::sim {

std::optional<Duration> Timings::quantile(double share) const {
  const auto quantile = histogram_.quantile(share);
  return quantile ? std::optional(std::min(*quantile, longest_)) : std::nullopt;
}

Timings& Timings::operator+=(const Timings& other) {
  histogram_ += other.histogram_;
  longest_ = std::max(longest_, other.longest_);
  return *this;
}

void Tally::note(const Decision& decision) {
  const Duration waited = decision.waited();
  longestWait = std::max(longestWait, waited);
  if (waited > 0s) ++queued;
  if (decision.verdict == Verdict::Admitted) {
    ++admitted;
    return wait.add(waited);
  }
  ++refused;
  if (waited == 0s) ++refusedAtOnce;
  ++byReason[indexOf(decision.reason)];
  if (const Check* check = decision.decisiveCheck()) ++byLimit[check->limit->name];
}

Tally& Tally::operator+=(const Tally& other) {
  for (const auto count :
       {&Tally::offered, &Tally::retries, &Tally::admitted, &Tally::refused, &Tally::abandoned,
        &Tally::queued, &Tally::refusedAtOnce, &Tally::answered, &Tally::unanswered,
        &Tally::inputTokens, &Tally::outputTokens, &Tally::nanoUsd}) {
    this->*count += other.*count;
  }
  slotSeconds += other.slotSeconds;
  longestWait = std::max(longestWait, other.longestWait);
  for (std::size_t i = 0; i < byReason.size(); ++i) byReason[i] += other.byReason[i];
  for (const auto& [limit, count] : other.byLimit) byLimit[limit] += count;
  wait += other.wait;
  firstToken += other.firstToken;
  answer += other.answer;
  return *this;
}

}  // namespace sluice::sim
