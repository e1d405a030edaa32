#include "sim/player/stage.hpp"

#include <algorithm>
#include <cmath>

namespace sluice::sim {
namespace {

/// Ten minutes' worth. An endless scenario shows its latest.
constexpr std::size_t kMostSamples = 1200;

template <class Number>
std::optional<double> ratio(Number part, Number whole) {
  if (whole <= 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::optional<double> inSeconds(std::optional<Duration> duration) {
  return duration ? std::optional(toSeconds(*duration)) : std::nullopt;
}

void keepLater(Latest& kept, const Latest& other) {
  if (other.at > kept.at) kept = other;
}

}  // namespace

/// The sources that a figure is about, added up.
struct Stage::Reading {
  Tally recent;
  Tally total;
  Gauges gauges;
  double usualRate = 0;
  std::string_view tenant;
};

Stage::Stage(const Scenario& scenario, const Setup& setup, Scheduler& clock, Engine* engine,
             const RunOptions& options)
    : scenario_(scenario),
      clock_(clock),
      sandbox_(engine ? nullptr : std::make_unique<Sandbox>(setup.policy, clock.now())),
      world_(setup, clock, engine ? *engine : sandbox_->engine, options) {}

void Stage::sample(Duration position) {
  status_.reset();
  accounts_.resize(world_.traffic().size());
  for (std::size_t i = 0; i < accounts_.size(); ++i) {
    Account& account = accounts_[i];
    account.steps.push_back(world_.traffic()[i].takeTally());
    if (position > 0s) account.total += account.steps.back();
    if (std::ssize(account.steps) > scenario_.window / kSampleStep) account.steps.pop_front();
    account.recent = {};
    for (const Tally& step : account.steps) account.recent += step;
  }
  if (position < 0s) return;

  if (samples_.size() == kMostSamples) samples_.pop_front();
  Sample& sample = samples_.emplace_back(Sample{position});
  for (const Chart& chart : scenario_.charts) {
    for (const LabelledFigure& line : chart.lines) {
      sample.values.push_back(read(line.figure).value_or(std::nan("")));
    }
  }
}

Stage::Reading Stage::gather(std::string_view subject) {
  const auto& traffic = world_.traffic();
  const bool isSource = std::ranges::any_of(
      traffic, [&](const Traffic& each) { return each.source().name == subject; });
  Reading reading;
  for (std::size_t i = 0; i < accounts_.size(); ++i) {
    const Source& source = traffic[i].source();
    if (!subject.empty() && subject != (isSource ? source.name : source.request.tenant)) continue;
    reading.recent += accounts_[i].recent;
    reading.total += accounts_[i].total;
    const Gauges& gauges = traffic[i].gauges();
    reading.gauges.waiting += gauges.waiting;
    reading.gauges.inFlight += gauges.inFlight;
    keepLater(reading.gauges.reserved, gauges.reserved);
    keepLater(reading.gauges.refunded, gauges.refunded);
    keepLater(reading.gauges.retryAfter, gauges.retryAfter);
    reading.usualRate += source.rate;
    if (reading.tenant.empty()) reading.tenant = source.request.tenant;
  }
  return reading;
}

std::optional<double> Stage::read(const Figure& figure) {
  if (accounts_.empty()) return std::nullopt;
  const Reading reading = gather(figure.subject);
  const auto& [recent, total, gauges, usualRate, tenant] = reading;
  const auto perSecond = [this](std::int64_t count) {
    const double seconds = toSeconds(kSampleStep * std::ssize(accounts_.front().steps));
    return static_cast<double>(count) / seconds;
  };
  switch (figure.measure) {
    case Measure::OfferedRate: return perSecond(recent.offered);
    case Measure::AdmittedRate: return perSecond(recent.admitted);
    case Measure::AnsweredRate: return perSecond(recent.answered);
    case Measure::RefusedRate: return perSecond(recent.refused);
    case Measure::TokenRate: return perSecond(recent.inputTokens + recent.outputTokens);
    case Measure::Growth: return ratio(perSecond(recent.offered - recent.retries), usualRate);
    case Measure::Served: return ratio(recent.answered, recent.answered + recent.unanswered);
    case Measure::RefusedShare: return ratio(recent.refused, recent.refused + recent.admitted);
    case Measure::SlotShare: return ratio(recent.slotSeconds, gather("").recent.slotSeconds);
    case Measure::WaitP95: return inSeconds(recent.wait.quantile(0.95));
    case Measure::FirstTokenP95: return inSeconds(recent.firstToken.quantile(0.95));
    case Measure::AnswerP95: return inSeconds(recent.answer.quantile(0.95));
    case Measure::Offered: return total.offered;
    case Measure::Admitted: return total.admitted;
    case Measure::Answered: return total.answered;
    case Measure::Unanswered: return total.unanswered;
    case Measure::Refused: return total.refused;
    case Measure::RefusedBy:
      return total.byLimit.contains(figure.limit) ? total.byLimit.at(figure.limit) : 0;
    case Measure::Spent: return ratio(total.nanoUsd, kNanosPerUsd);
    case Measure::InFlight: return gauges.inFlight;
    case Measure::Queued: return gauges.waiting;
    case Measure::KvLoad: return world_.mock().kvLoad();
    case Measure::Left: return left(reading, figure.limit);
    case Measure::Reserved: return gauges.reserved.value;
    case Measure::Refunded: return gauges.refunded.value;
    case Measure::RetryAfter: return gauges.retryAfter.value;
  }
  return std::nullopt;
}

std::optional<double> Stage::left(const Reading& reading, std::string_view limitName) {
  if (!status_) status_ = world_.engine().status(clock_.now());
  const auto among = [&](const std::vector<LimitStatus>& limits) -> std::optional<double> {
    for (const LimitStatus& status : limits) {
      if (status.limit->name != limitName) continue;
      return ratio(status.level.available, status.limit->unit == Unit::Usd ? kNanosPerUsd : 1);
    }
    return std::nullopt;
  };
  for (const TenantStatus& status : status_->tenants) {
    if (status.tenant->name != reading.tenant) continue;
    if (const auto level = among(status.limits)) return level;
  }
  return among(status_->limits);
}

SideView Stage::view() {
  SideView side{.samples = {samples_.begin(), samples_.end()}};
  for (const LabelledFigure& entry : scenario_.scorecard) {
    side.scorecard.push_back(read(entry.figure));
  }
  return side;
}

}  // namespace sluice::sim
