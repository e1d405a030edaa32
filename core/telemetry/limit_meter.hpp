#pragma once

#include <memory>

#include "admission/decision.hpp"
#include "admission/status.hpp"
#include "telemetry/history.hpp"

namespace sluice::telemetry {

struct Refusals {
  std::int64_t enforced = 0;
  std::int64_t shadow = 0;
  std::int64_t delayed = 0;  ///< made to wait

  Refusals& operator+=(const Refusals& other);
  Refusals& operator-=(const Refusals& other);
};

struct LimitSample {
  float available = kUnknown;
  float demand = 0;
};

struct LimitSum {
  double demand = 0;
  double seconds = 0;
  float lowest = kUnknown;

  LimitSum& operator+=(const LimitSum& other);
  LimitSample sample() const;
};

/// What one limit has seen of one tenant's traffic, or of all.
class LimitMeter {
public:
  LimitMeter(const Limit& limit, std::uint32_t id);

  /// Like a balance, it follows a limit through changes of value.
  bool isOf(const Limit& limit) const {
    return limit.unit == unit_ && limit.per == per_ && limit.name == name_;
  }

  /// `check` is of a request's last decision.
  void count(const Check& check, const Decision& decision) {
    demand_ += static_cast<double>(check.need);
    if (check.result == CheckResult::WouldRefuse) ++second_.shadow;
    if (decision.verdict == Verdict::Refused && &check == decision.decisiveCheck())
      ++second_.enforced;
  }

  void countDelayed() { ++second_.delayed; }

  /// Without a `status` nothing is charted.
  void tick(Time from, Time to, const LimitStatus* status);

  Refusals lastMinute() const;
  Refusals total() const;
  LimitSample at(Range range, std::int64_t step) const { return past_->history.at(range, step); }

  /// These two mean something only for a limit with one subject.
  std::optional<std::int64_t> peak(const LimitStatus& status) const;
  std::optional<Duration> timeToEmpty(const LimitStatus& status) const;

  const std::string& name() const { return name_; }
  Unit unit() const { return unit_; }
  Per per() const { return per_; }
  std::uint32_t id() const { return id_; }

private:
  std::string name_;
  Unit unit_;
  Per per_;
  std::uint32_t id_;
  double demand_ = 0;
  Refusals second_;

  /// Kept apart, so that what requests touch of a tenant's limits lies close together.
  struct Past {
    Refusals total;
    LastMinute<Refusals> minute;
    History<LimitSum> history;
  };
  std::unique_ptr<Past> past_ = std::make_unique<Past>();
};

}  // namespace sluice::telemetry
