#pragma once

// What is learned from settled requests, to guess better at the next.

#include <algorithm>

#include "admission/decision.hpp"

namespace sluice {

/// The mean of all samples at first, and later of roughly the last `Memory`.
template <int Memory>
class RecentMean {
public:
  void add(double sample) {
    samples_ = std::min(samples_ + 1, Memory);
    mean_ += (sample - mean_) / samples_;
  }

  int samples() const { return samples_; }
  double valueOr(double fallback) const { return samples_ == 0 ? fallback : mean_; }

private:
  double mean_ = 0;
  int samples_ = 0;
};

/// One tenant's habits.
class Habits {
public:
  void learn(const Decision& decision, const Settlement& settlement);

  /// The input that the server is likely to report.
  std::int64_t expectedInput(const Request& request, const Model& model) const;

  /// The output to hold for each choice of a request with no cap: more than most replies use.
  std::int64_t outputEstimate(const Request& request, const Model& model) const;

  /// How long a request runs.
  double secondsOr(double fallback) const { return seconds_.valueOr(fallback); }

  /// What a request that reserved this is likely to use.
  Usage likelyUse(const Usage& reserved) const;

  Usage typicalReservation() const;

private:
  /// Model names are clients' text, so their number is bounded.
  static constexpr std::size_t kMaxModels = 64;

  struct WithModel {
    RecentMean<64> countedInput;
    RecentMean<64> reportedInput;
    RecentMean<32> output;
    RecentMean<32> outputDeviation;
  };

  WithModel& with(const std::string& model);

  RecentMean<64> seconds_;
  RecentMean<64> reservedInput_;
  RecentMean<64> reservedOutput_;
  RecentMean<64> usedOutput_;
  ByName<WithModel> models_;
};

}  // namespace sluice
