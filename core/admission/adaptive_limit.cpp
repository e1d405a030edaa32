#include "admission/adaptive_limit.hpp"

#include <cmath>

namespace sluice {
namespace {

/// It starts low and climbs, because a server that has been flooded takes minutes to recover.
constexpr std::int64_t kStartDivisor = 8;
constexpr std::int64_t kLowestStart = 4;

constexpr double kFirstStep = 0.4;
constexpr double kLargestStep = 0.25;
constexpr double kSmallestStep = 0.02;

/// A step is at least this many standard errors, so that its effect shows above the noise.
constexpr double kStepPerNoise = 5;

/// More concurrency pays while 1% more of it brings this many percent more throughput.
constexpr double kWorthwhileElasticity = 0.1;

/// Throughput that falls to this part of the last trial's means the server has lost capacity.
constexpr double kCollapse = 0.8;
constexpr int kSamplesToSeeCollapse = 8;
constexpr double kLargestCut = 0.5;

constexpr double kOverloadedShare = 0.05;
constexpr double kStepOnOverload = 0.1;

/// With fewer requests pressing on it, a trial shows the demand rather than the server.
constexpr double kPressedShare = 0.25;

constexpr double kUsualInputWeight = 0.01;

int trialLength(std::int64_t value) {
  return static_cast<int>(std::clamp<std::int64_t>(value / 4, 32, 100));
}

std::int64_t stepUp(std::int64_t value, double step) {
  return std::max(std::lround(static_cast<double>(value) * (1 + step)), value + 1);
}

std::int64_t stepDown(std::int64_t value, double step) {
  return std::max(std::min(std::lround(static_cast<double>(value) / (1 + step)), value - 1), 1L);
}

}  // namespace

void AdaptiveLimit::Trial::time(double input, double output, double seconds) {
  ++timed;
  i += input;
  o += output;
  s += seconds;
  ii += input * input;
  io += input * output;
  oo += output * output;
  is += input * seconds;
  os += output * seconds;
  ss += seconds * seconds;
}

double AdaptiveLimit::Trial::throughput(double inputWeight) const {
  return static_cast<double>(value) * (o + inputWeight * i) / s;
}

double AdaptiveLimit::Trial::noise(double inputWeight) const {
  const double pace = s / (o + inputWeight * i);
  const double workSquared = oo + inputWeight * (2 * io + inputWeight * ii);
  const double residual = ss - 2 * pace * (os + inputWeight * is) + pace * pace * workSquared;
  return std::sqrt(std::max(residual, 0.0)) / s;
}

std::optional<double> AdaptiveLimit::Trial::fitInputWeight() const {
  // Least squares for seconds = a * input + b * output.
  const double a = is * oo - os * io;
  const double b = os * ii - is * io;
  if (ii * oo - io * io < 0.02 * ii * oo || b <= 0) return std::nullopt;
  return std::clamp(a / b, 0.0, 1.0);
}

AdaptiveLimit::AdaptiveLimit(std::int64_t ceiling, Time now)
    : ceiling_(ceiling),
      value_(std::max(ceiling / kStartDivisor, kLowestStart)),
      trial_{.value = value(), .since = now},
      step_(kFirstStep) {}

void AdaptiveLimit::onSettled(const Decision& decision, const Check& check,
                              const Settlement& settlement) {
  if (trial_.value != value()) trial_ = {.value = value(), .since = settlement.at};
  if (decision.decidedAt < trial_.since || decision.request.endpoint == Endpoint::Passed) return;

  ++trial_.ended;
  if (isOverloadStatus(settlement.status) || settlement.ending == Ending::TimedOut) {
    ++trial_.overloaded;
  } else if (settlement.basis == Basis::Reported || settlement.basis == Basis::Counted) {
    const Usage& usage = settlement.charged;
    trial_.time(static_cast<double>(usage.input - usage.cachedInput),
                static_cast<double>(usage.output + 1),
                toSeconds(std::max<Duration>(settlement.at - decision.decidedAt, 1us)));
    if (check.left == 0 || (decision.decisiveCheck() == &check && decision.waited() > 0s)) {
      ++trial_.pressed;
    }
  }

  const int length = trialLength(trial_.value);
  if (trial_.overloaded > 1 + kOverloadedShare * std::max(trial_.ended, length)) {
    // The server has said that what was running is too much, however far below the limit it was.
    value_ = std::min(value(), check.quota.size - check.left);
    previous_.reset();
    step_ = 0;
    move(false, kStepOnOverload, settlement.at);
    // From there it feels its way back up.
    goingUp_ = true;
    step_ = 0;
    streak_ = 0;
  } else if (trial_.timed >= length || hasCollapsed()) {
    conclude(settlement.at);
  }
}

bool AdaptiveLimit::hasCollapsed() const {
  if (!previous_ || trial_.timed < kSamplesToSeeCollapse) return false;
  const double weight = inputWeight_.valueOr(kUsualInputWeight);
  const double atBest = trial_.throughput(weight) * (1 + 3 * trial_.noise(weight));
  // A smaller value may bring less in proportion.
  const double expected = std::min(growth(), 1.0);
  return atBest < kCollapse * expected * previous_->throughput(weight);
}

double AdaptiveLimit::growth() const {
  return static_cast<double>(trial_.value) / static_cast<double>(previous_->value);
}

void AdaptiveLimit::conclude(Time now) {
  if (const auto fitted = trial_.fitInputWeight()) inputWeight_.add(*fitted);
  const double weight = inputWeight_.valueOr(kUsualInputWeight);
  if (trial_.pressed < kPressedShare * trial_.timed) {
    trial_ = {.value = value(), .since = now};
    return;
  }

  bool up = goingUp_;
  double leastStep = std::clamp(kStepPerNoise * trial_.noise(weight), kSmallestStep, kLargestStep);
  if (previous_) {
    const double gain = trial_.throughput(weight) / previous_->throughput(weight);
    if (hasCollapsed()) {
      up = false;
      leastStep = std::max(leastStep, std::min(1 - gain, kLargestCut));
    } else if (trial_.value == previous_->value) {
      // Held at the ceiling or at one, it steps away to have something to compare with.
      up = trial_.value == 1;
      step_ = 0;
    } else {
      up = std::log(gain) / std::log(growth()) > kWorthwhileElasticity;
    }
  }
  if (goingUp_ && !up) turnedAt_ = std::min(trial_.value, previous_->value);
  // A trial in which the server itself changed is no yardstick for the next.
  const bool serverChanged = hasCollapsed() && growth() < 1 + kStepOnOverload;
  previous_ = serverChanged ? std::nullopt : std::optional(trial_);
  move(up, leastStep, now);
}

void AdaptiveLimit::move(bool up, double leastStep, Time now) {
  streak_ = up == goingUp_ ? streak_ + 1 : 0;
  if (streak_ == 0) step_ /= 2;
  if (streak_ >= 3) step_ = std::max(step_, std::min(step_ * 2, kLargestStep));
  const double step = std::max(step_, leastStep);
  step_ = std::max(step_, std::min(step, kLargestStep));
  goingUp_ = up;

  const std::int64_t from = value();
  value_ = up ? stepUp(from, step) : stepDown(from, step);
  // The knee is probably where it was: stop there, and go on in small steps.
  if (from < turnedAt_ && value_ >= turnedAt_) {
    value_ = std::max(turnedAt_, std::min(value_, stepUp(from, leastStep)));
    step_ = 0;
    streak_ = 0;
  }
  trial_ = {.value = value(), .since = now};
}

}  // namespace sluice
