#include "telemetry/meter.hpp"

#include <cmath>
#include <numeric>

#include "base/prefetch.hpp"
#include "telemetry/record.hpp"

namespace sluice::telemetry {

namespace {

/// How long a tenant's received share remembers.
constexpr double kShareMemorySeconds = 5;

template <class Array, class Combine = std::plus<>>
void combineEach(Array& into, const Array& other, Combine combine = {}) {
  std::ranges::transform(into, other, into.begin(), combine);
}

float secondsOrUnknown(std::optional<Duration> duration) {
  return duration ? static_cast<float>(toSeconds(*duration)) : kUnknown;
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  counters += other.counters;
  combineEach(refusals, other.refusals);
  capped += other.capped;
  cappedReserved += other.cappedReserved;
  cappedOutput += other.cappedOutput;
  fromOneAddress += other.fromOneAddress;
  waits += other.waits;
  return *this;
}

Tally& Tally::operator-=(const Tally& other) {
  counters -= other.counters;
  combineEach(refusals, other.refusals, std::minus<>());
  capped -= other.capped;
  cappedReserved -= other.cappedReserved;
  cappedOutput -= other.cappedOutput;
  fromOneAddress -= other.fromOneAddress;
  waits -= other.waits;
  return *this;
}

ChartSum& ChartSum::operator+=(const ChartSum& other) {
  seconds += other.seconds;
  counters += other.counters;
  slotSeconds += other.slotSeconds;
  combineEach(queuedSeconds, other.queuedSeconds);
  estimates += other.estimates;
  predicted += other.predicted;
  actual += other.actual;
  waits += other.waits;
  return *this;
}

Point ChartSum::sample() const {
  if (seconds == 0) return {};
  const auto rate = [&](auto sum) {
    return static_cast<float>(static_cast<double>(sum) / seconds);
  };
  const auto mean = [&](Duration sum) {
    return estimates > 0 ? secondsOrUnknown(sum / estimates) : kUnknown;
  };
  return {.offered = rate(counters.offered),
          .admitted = rate(counters.admitted),
          .refused = rate(counters.refused),
          .shadowRefused = rate(counters.shadowRefused),
          .upstream429s = rate(counters.upstream429s),
          .upstreamErrors = rate(counters.upstreamErrors),
          .tokens = rate(counters.tokens()),
          .reservedTokens = rate(counters.reservedTokens),
          .inFlight = rate(slotSeconds),
          .queuedInteractive = rate(queuedSeconds[indexOf(Priority::Interactive)]),
          .queuedStandard = rate(queuedSeconds[indexOf(Priority::Standard)]),
          .queuedBatch = rate(queuedSeconds[indexOf(Priority::Batch)]),
          .waitMedian = secondsOrUnknown(waits.quantile(0.5)),
          .waitP95 = secondsOrUnknown(waits.quantile(0.95)),
          .predictedWait = mean(predicted),
          .actualWait = mean(actual)};
}

void Meter::warm() const {
  const auto hot =
      reinterpret_cast<const char*>(&second_.waits) - reinterpret_cast<const char*>(this);
  prefetch(this, static_cast<std::size_t>(hot) + 1);
  prefetchEach(limits_);
}

void Meter::countQueued() {
  ++second_.counters.offered;
  ++second_.counters.queued;
}

void Meter::countDecision(const Decision& decision, bool waited) {
  Counters& counters = second_.counters;
  if (!waited) ++counters.offered;

  const Request& request = decision.request;
  if (request.user == request.address) {
    if (request.address == lastAddress_) {
      ++second_.fromOneAddress;
    } else {
      lastAddress_ = request.address;
    }
  }

  if (decision.verdict == Verdict::Abandoned) {
    ++counters.abandoned;
    return;
  }
  if (decision.verdict == Verdict::Refused) {
    ++counters.refused;
    ++second_.refusals[indexOf(decision.reason)];
    return;
  }

  ++counters.admitted;
  if (decision.failsInShadow()) {
    ++counters.shadowRefused;
  }
  const auto lane = indexOf(decision.priority);
  ++running_[lane];
  ++receivedNow_[lane][static_cast<std::size_t>(Scarce::Requests)];

  const Duration wait = decision.waited();
  second_.waits.add(wait);
  waitSum_ += wait;
  const auto* edge = std::ranges::find_if(kWaitEdges, [&](Duration upTo) { return wait <= upTo; });
  if (edge != kWaitEdges.end()) ++waitsByEdge_[static_cast<std::size_t>(edge - kWaitEdges.begin())];
  if (waited && decision.expectedWait) {
    ++estimates_;
    predicted_ += *decision.expectedWait;
    actual_ += wait;
  }
}

void Meter::countSettlement(const Decision& decision, const Settlement& settlement) {
  Counters& counters = second_.counters;
  const Usage& charged = settlement.charged;
  ++counters.settled;
  counters.inputTokens += charged.input;
  counters.outputTokens += charged.output;
  counters.cachedTokens += charged.cachedInput;
  counters.nanoUsd += settlement.nanoUsd.value_or(0);
  counters.reservedTokens += decision.reserved.total();

  const auto lane = indexOf(decision.priority);
  --running_[lane];
  receivedNow_[lane][static_cast<std::size_t>(Scarce::Tokens)] +=
      static_cast<double>(charged.total());

  if (settlement.ending == Ending::Completed) {
    ++counters.completed;
    if (decision.outputIsEstimate) return;
    ++second_.capped;
    second_.cappedReserved += decision.reserved.output;
    second_.cappedOutput += charged.output;
  } else if (isUpstreamError(settlement)) {
    ++counters.upstreamErrors;
  } else if (isOverloadStatus(settlement.status)) {
    ++counters.upstream429s;
  }
}

LimitMeter& Meter::limit(const Limit& limit, std::uint32_t& nextId) {
  for (std::size_t tried = 0; tried < limits_.size(); ++tried) {
    if (nextLimit_ >= limits_.size()) nextLimit_ = 0;
    LimitMeter& meter = limits_[nextLimit_++];
    if (meter.isOf(limit)) return meter;
  }
  return limits_.emplace_back(limit, nextId++);
}

const LimitMeter* Meter::find(const Limit& limit) const {
  const auto found = std::ranges::find_if(limits_, [&](const auto& it) { return it.isOf(limit); });
  return found == limits_.end() ? nullptr : &*found;
}

void Meter::keepOnly(const std::function<bool(const LimitMeter&)>& isInForce) {
  std::erase_if(limits_, std::not_fn(isInForce));
}

void Meter::tick(Time from, Time to, const PerPriority<LaneStatus>& lanes,
                 std::span<const LimitStatus> charted) {
  const double seconds = toSeconds(to - from);
  ChartSum chart{.seconds = seconds,
                 .counters = second_.counters,
                 .slotSeconds = static_cast<double>(inFlight()) * seconds,
                 .estimates = std::exchange(estimates_, 0),
                 .predicted = std::exchange(predicted_, {}),
                 .actual = std::exchange(actual_, {}),
                 .waits = second_.waits};
  const double kept = std::exp(-seconds / kShareMemorySeconds);
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    chart.queuedSeconds[lane] = static_cast<double>(lanes[lane].queued) * seconds;
    PerScarce sums = std::exchange(receivedNow_[lane], {});
    sums[static_cast<std::size_t>(Scarce::Slots)] = static_cast<double>(running_[lane]) * seconds;
    combineEach(received_[lane], sums,
                [&](double before, double sum) { return std::lerp(sum / seconds, before, kept); });
  }
  history_.add(from, to, chart);

  total_ += second_.counters;
  combineEach(totalRefusals_, second_.refusals);
  minute_.add(from, to, second_);
  second_ = {};

  for (LimitMeter& meter : limits_) {
    const auto status =
        std::ranges::find_if(charted, [&](auto& it) { return meter.isOf(*it.limit); });
    meter.tick(from, to, status == charted.end() ? nullptr : &*status);
  }
}

Counters Meter::lastMinute() const {
  Counters sum = minute().counters;
  return sum += second_.counters;
}

Counters Meter::total() const {
  Counters sum = total_;
  return sum += second_.counters;
}

PerReason Meter::refusalsInLastMinute() const {
  PerReason sum = minute().refusals;
  combineEach(sum, second_.refusals);
  return sum;
}

TenantTotals Meter::totals() const {
  TenantTotals totals{
      .counters = total(), .refusals = totalRefusals_, .waits = waitsByEdge_, .waitSum = waitSum_};
  combineEach(totals.refusals, second_.refusals);
  for (const LimitMeter& meter : limits_) {
    // A limit per global and one of the tenant's own may have one name, and so one label.
    auto same = std::ranges::find(totals.limits, meter.name(), &LimitTotals::limit);
    if (same == totals.limits.end()) same = totals.limits.insert(same, {meter.name()});
    same->refused += meter.total().enforced;
    same->shadowRefused += meter.total().shadow;
  }
  return totals;
}

double Meter::received(Priority priority, Scarce scarce) const {
  return received_[indexOf(priority)][static_cast<std::size_t>(scarce)];
}

std::int64_t Meter::inFlight() const {
  return std::reduce(running_.begin(), running_.end());
}

}  // namespace sluice::telemetry
