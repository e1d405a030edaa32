#include "admission/habits.hpp"

#include <cmath>

namespace sluice {
namespace {

/// Until this many replies have been seen, the policy's figures stand.
constexpr int kSamplesToTrust = 4;

/// A shorter prompt is mostly the server's template, and says little of its vocabulary.
constexpr std::int64_t kShortestTellingPrompt = 32;

/// Vocabularies differ by no more than this. The lower bound also stops a client from teaching
/// the gateway that its prompts are nearly free.
constexpr double kLowestRatio = 0.7;
constexpr double kHighestRatio = 8;

/// A ratio this near to one is the same vocabulary.
constexpr double kSameVocabulary = 0.02;

bool isLocalCountOfText(Counted counted) {
  return counted == Counted::Locally || counted == Counted::AsFallback;
}

}  // namespace

Habits::WithModel& Habits::with(const std::string& model) {
  if (const auto found = models_.find(model); found != models_.end()) return found->second;
  if (models_.size() == kMaxModels) {
    models_.erase(std::min_element(models_.begin(), models_.end(), [](auto& a, auto& b) {
      return a.second.output.samples() < b.second.output.samples();
    }));
  }
  return models_[model];
}

void Habits::learn(const Decision& decision, const Settlement& settlement) {
  const Request& request = decision.request;
  if (settlement.basis == Basis::Refunded || request.endpoint == Endpoint::Passed) return;
  const Usage& charged = settlement.charged;
  seconds_.add(toSeconds(settlement.at - decision.decidedAt));
  reservedInput_.add(static_cast<double>(decision.reserved.input));
  reservedOutput_.add(static_cast<double>(decision.reserved.output));
  usedOutput_.add(static_cast<double>(charged.output));
  if (settlement.basis != Basis::Reported) return;

  WithModel& model = with(request.model);
  if (isLocalCountOfText(request.counted) && request.inputTokens >= kShortestTellingPrompt &&
      charged.input > 0) {
    model.countedInput.add(static_cast<double>(request.inputTokens));
    model.reportedInput.add(static_cast<double>(charged.input));
  }

  // A reply that ran into its cap does not tell how long it would have been.
  const std::int64_t each = charged.output / std::max<std::int64_t>(request.choices, 1);
  if (request.endpoint != Endpoint::Embeddings && each < request.maxOutput.value_or(each + 1)) {
    const auto sample = static_cast<double>(each);
    model.outputDeviation.add(std::abs(sample - model.output.valueOr(sample)));
    model.output.add(sample);
  }
}

std::int64_t Habits::expectedInput(const Request& request, const Model& model) const {
  const bool vocabularyIsKnown = model.tokenizer && *model.tokenizer != TokenizerKind::Upstream;
  if (vocabularyIsKnown || request.counted == Counted::ByUpstream) return request.inputTokens;
  const auto found = models_.find(request.model);
  if (found == models_.end() || found->second.countedInput.samples() < kSamplesToTrust) {
    return request.inputTokens;
  }
  const double ratio =
      found->second.reportedInput.valueOr(1) / found->second.countedInput.valueOr(1);
  if (std::abs(ratio - 1) < kSameVocabulary) return request.inputTokens;
  return std::llround(static_cast<double>(request.inputTokens) *
                      std::clamp(ratio, kLowestRatio, kHighestRatio));
}

std::int64_t Habits::outputEstimate(const Request& request, const Model& model) const {
  const auto found = models_.find(request.model);
  if (found == models_.end() || found->second.output.samples() < kSamplesToTrust) {
    return model.defaultMaxTokens;
  }
  const WithModel& learned = found->second;
  return 1 + std::llround(learned.output.valueOr(0) + 2 * learned.outputDeviation.valueOr(0));
}

Usage Habits::likelyUse(const Usage& reserved) const {
  const double share = usedOutput_.valueOr(1) / std::max(reservedOutput_.valueOr(1), 1.0);
  return {.input = reserved.input,
          .output = std::llround(static_cast<double>(reserved.output) * std::min(share, 1.0))};
}

Usage Habits::typicalReservation() const {
  return {.input = std::llround(reservedInput_.valueOr(0)),
          .output = std::llround(reservedOutput_.valueOr(0))};
}

}  // namespace sluice
