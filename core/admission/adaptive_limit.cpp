#include "admission/adaptive_limit.hpp"

#include <cmath>
#include <utility>

namespace sluice {
namespace {

/// It starts low and climbs, because a server that has been flooded takes minutes to recover.
constexpr std::int64_t kStartDivisor = 8;
constexpr std::int64_t kLowestStart = 4;

constexpr double kFirstStep = 0.4;
constexpr double kLargestStep = 0.25;
constexpr double kSmallestStep = 0.08;  ///< the effect of less is lost in a server's own noise

/// Rests keep what the steps cost to about this part of the throughput.
constexpr double kLossPerTrial = 0.03;
constexpr int kLongestRest = 12;

/// The higher of two values pays if each 1% more of it brings this many percent more throughput,
/// and the margin besides. Where throughput is flat, the margin makes noise lead down and not up.
constexpr double kWorthwhileElasticity = 0.05;
constexpr double kMargin = 0.02;

/// Throughput that falls to this part of home's means the server has lost capacity.
constexpr double kCollapse = 0.8;
constexpr int kSamplesToSeeCollapse = 8;
constexpr double kLargestCut = 0.5;

constexpr double kOverloadedShare = 0.05;
constexpr double kStepOnOverload = 0.1;

/// With fewer requests pressing on it, a trial shows the demand rather than the server.
constexpr double kPressedShare = 0.25;

/// However quick the requests, so that a hiccup is not taken for a trend.
constexpr Duration kShortestTrial = 1s;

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
    backOff(std::min(value(), check.quota.size - check.left), settlement.at);
  } else if (settlement.at >= trial_.since + kShortestTrial &&
             (trial_.timed >= length || hasCollapsed())) {
    conclude(settlement.at);
  }
}

double AdaptiveLimit::inputWeight() const {
  return inputWeight_.valueOr(kUsualInputWeight);
}

double AdaptiveLimit::gain() const {
  return trial_.throughput(inputWeight()) / home_->throughput(inputWeight());
}

double AdaptiveLimit::growth() const {
  return static_cast<double>(trial_.value) / static_cast<double>(home_->value);
}

bool AdaptiveLimit::hasCollapsed() const {
  if (!home_ || trial_.timed < kSamplesToSeeCollapse) return false;
  // A smaller value may bring less in proportion.
  return gain() * (1 + 3 * trial_.noise(inputWeight())) < kCollapse * std::min(growth(), 1.0);
}

void AdaptiveLimit::conclude(Time now) {
  if (const auto fitted = trial_.fitInputWeight()) inputWeight_.add(*fitted);
  if (trial_.pressed < kPressedShare * trial_.timed) return startTrial(value(), now);
  if (home_ && home_->value > ceiling_) home_.reset();  // there is no going back there
  if (home_ && trial_.value != home_->value) return judgeStep(now);
  if (hasCollapsed()) {
    // The cut is a step like any other, since the server may only have slowed.
    step_ = 1 / std::max(gain(), kLargestCut) - 1;
    goingUp_ = false;
    streak_ = rest_ = 0;
  } else if (home_ && gain() * kCollapse > 1) {
    goingUp_ = true;
    rest_ = 0;
  }
  // A rest keeps the home that it began with, or a slow decline would never look like a collapse.
  if (!home_ || rest_ <= 1) home_ = trial_;
  if (--rest_ > 0) return startTrial(value(), now);
  takeStep(now);
}

void AdaptiveLimit::judgeStep(Time now) {
  const double needed = kWorthwhileElasticity * std::log(growth());
  if (std::log(gain()) > needed + std::copysign(kMargin, needed)) {
    home_ = trial_;
    if (++streak_ >= 2) step_ = std::max(step_, std::min(2 * step_, kLargestStep));
    if (!goingUp_) step_ = std::min(step_, kLargestStep);
    return takeStep(now);
  }
  lost_ += std::max(1 - gain(), 0.0);
  // It never rests where a step up might still pay.
  if (growth() > 1 || home_->value == ceiling_) {
    rest_ = std::min(static_cast<int>(std::exchange(lost_, 0) / kLossPerTrial), kLongestRest);
  }
  goingUp_ = !goingUp_;
  step_ = std::clamp(step_ / 2, kSmallestStep, kLargestStep);
  streak_ = 0;
  startTrial(home_->value, now);
}

void AdaptiveLimit::takeStep(Time now) {
  if (value() == (goingUp_ ? ceiling_ : 1)) {
    goingUp_ = !goingUp_;
    step_ = kSmallestStep;
    streak_ = 0;
  }
  startTrial(goingUp_ ? stepUp(value(), step_) : stepDown(value(), step_), now);
}

/// The server has said that what was running is too much, however far below the limit that was.
void AdaptiveLimit::backOff(std::int64_t running, Time now) {
  home_.reset();
  goingUp_ = true;
  step_ = kSmallestStep;
  streak_ = 0;
  rest_ = kLongestRest;
  startTrial(stepDown(running, kStepOnOverload), now);
}

void AdaptiveLimit::startTrial(std::int64_t value, Time now) {
  value_ = std::min(value, ceiling_);
  trial_ = {.value = value_, .since = now};
}

}  // namespace sluice
