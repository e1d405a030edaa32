#include "telemetry/limit_meter.hpp"

#include <cmath>

namespace sluice::telemetry {

Refusals& Refusals::operator+=(const Refusals& other) {
  enforced += other.enforced;
  shadow += other.shadow;
  delayed += other.delayed;
  return *this;
}

Refusals& Refusals::operator-=(const Refusals& other) {
  return *this += {-other.enforced, -other.shadow, -other.delayed};
}

LimitSum& LimitSum::operator+=(const LimitSum& other) {
  demand += other.demand;
  seconds += other.seconds;
  lowest = std::fmin(lowest, other.lowest);
  return *this;
}

LimitSample LimitSum::sample() const {
  return {lowest, seconds > 0 ? static_cast<float>(demand / seconds) : 0};
}

LimitMeter::LimitMeter(const Limit& limit, std::uint32_t id)
    : name_(limit.name), unit_(limit.unit), per_(limit.per), id_(id) {}

void LimitMeter::tick(Time from, Time to, const LimitStatus* status) {
  past_->total += second_;
  past_->minute.add(from, to, std::exchange(second_, {}));
  const double demand = std::exchange(demand_, 0);
  if (status == nullptr) return;
  past_->history.add(from, to,
                     {demand, toSeconds(to - from), static_cast<float>(status->level.available)});
}

Refusals LimitMeter::lastMinute() const {
  Refusals sum = past_->minute.sum();
  return sum += second_;
}

Refusals LimitMeter::total() const {
  Refusals sum = past_->total;
  return sum += second_;
}

std::optional<std::int64_t> LimitMeter::peak(const LimitStatus& status) const {
  const auto& seconds = past_->history.seconds();
  const std::int64_t usedNow = status.level.size - status.level.available;
  if (isHeld(unit_)) {
    auto lowest = static_cast<float>(status.level.available);
    for (auto step = seconds.begin(); step < seconds.end(); ++step) {
      lowest = std::fmin(lowest, seconds[step].available);
    }
    return status.level.size - std::llround(lowest);
  }
  const Duration period = status.quota.period;
  if (period > lengthOf(Range::Hour)) return usedNow;
  if (seconds.begin() == seconds.end()) return std::nullopt;

  const Range range = period <= lengthOf(Range::FiveMinutes) ? Range::FiveMinutes : Range::Hour;
  const Duration step = stepOf(range);
  const auto width = std::max<std::int64_t>(period / step, 1);
  const auto end = stepNumber(Time(1s * seconds.end()), step);
  double sum = 0;
  double most = 0;
  const auto first = end - lengthOf(range) / step;
  for (auto at = first; at < end; ++at) {
    sum += past_->history.at(range, at).demand;
    if (at - width >= first) sum -= past_->history.at(range, at - width).demand;
    most = std::max(most, sum);
  }
  return std::llround(most / static_cast<double>(width) * toSeconds(period));
}

std::optional<Duration> LimitMeter::timeToEmpty(const LimitStatus& status) const {
  if (isHeld(unit_)) return std::nullopt;
  if (status.level.available <= 0) return Duration::zero();
  const auto& seconds = past_->history.seconds();
  const Duration period = status.quota.period;
  // A budget drains too slowly to show in ten seconds.
  const auto then = std::max(seconds.begin(), seconds.end() - (period > 1h ? 300 : 10));
  const auto elapsed = static_cast<double>(seconds.end() - 1 - then);
  const double drop = seconds[then].available - seconds[seconds.end() - 1].available;
  if (elapsed < 2 || !(drop > 0)) return std::nullopt;
  const double left = static_cast<double>(status.level.available) / drop * elapsed;
  if (left > 10 * toSeconds(period)) return std::nullopt;
  return fromSeconds(left);
}

}  // namespace sluice::telemetry
