#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "telemetry/series.hpp"

namespace sluice::telemetry {

/// The number of the `step` that `time` lies in.
constexpr std::int64_t stepNumber(Time time, Duration step) {
  return time.time_since_epoch() / step;
}

/// The latest samples of one chart range, by their step's number. It grows as it is filled.
template <class Sample>
class Track {
public:
  explicit Track(Range range) : capacity_(lengthOf(range) / stepOf(range)) {}

  /// Sets the steps from `from` up to `to`, and any that were skipped before them.
  void put(std::int64_t from, std::int64_t to, const Sample& sample) {
    if (samples_.empty()) origin_ = end_ = std::max(from, to - capacity_);
    for (auto step = std::max(std::min(from, end_), to - capacity_); step < to; ++step) {
      if (step < origin_) continue;
      const auto slot = slotOf(step);
      if (slot >= samples_.size()) grow(slot + 1);
      samples_[slot] = sample;
    }
    end_ = to;
  }

  std::int64_t begin() const { return std::max(origin_, end_ - capacity_); }
  std::int64_t end() const { return end_; }

  /// A default sample outside of what is kept.
  Sample operator[](std::int64_t step) const {
    return step >= begin() && step < end_ ? samples_[slotOf(step)] : Sample{};
  }

private:
  std::size_t slotOf(std::int64_t step) const {
    return static_cast<std::size_t>((step - origin_) % capacity_);
  }

  void grow(std::size_t size) {
    if (size > samples_.capacity()) {
      samples_.reserve(std::min(2 * size + 6, static_cast<std::size_t>(capacity_)));
    }
    samples_.resize(size);
  }

  std::int64_t capacity_;
  std::int64_t origin_ = 0;
  std::int64_t end_ = 0;
  std::vector<Sample> samples_;
};

/// A quantity over every chart range. `Sum` is what a stretch of time adds up to: it has `+=`, and
/// a `sample()` that makes a point of it.
template <class Sum>
class History {
public:
  using Sample = decltype(std::declval<Sum>().sample());

  /// `sum` is of the whole seconds from `from` to `to`.
  void add(Time from, Time to, const Sum& sum) {
    seconds_.put(stepNumber(from, 1s), stepNumber(to, 1s), sum.sample());
    if (!hour_.add(to, sum)) return;
    const Sum closed = hour_.close(to);
    if (day_.add(to, closed)) day_.close(to);
  }

  const Track<Sample>& seconds() const { return seconds_; }

  /// The step that is under way is sampled as far as it has come.
  Sample at(Range range, std::int64_t step) const {
    if (stepOf(range) == 1s) return seconds_[step];
    const Coarse& coarse = range == Range::Hour ? hour_ : day_;
    const auto underWay = stepNumber(Time(1s * (seconds_.end() - 1)), stepOf(range));
    if (step != underWay || step < coarse.track.end()) return coarse.track[step];
    Sum open = hour_.open;
    if (range == Range::Day) open += day_.open;
    return open.sample();
  }

private:
  struct Coarse {
    explicit Coarse(Range range) : step(stepOf(range)), track(range) {}

    /// True if a step has ended by `to`.
    bool add(Time to, const Sum& sum) {
      if (!openStep) openStep = stepNumber(to - 1s, step);
      open += sum;
      return stepNumber(to, step) > *openStep;
    }

    Sum close(Time to) {
      const auto next = stepNumber(to, step);
      track.put(std::exchange(openStep, next).value_or(next), next, open.sample());
      return std::exchange(open, Sum{});
    }

    Duration step;
    Track<Sample> track;
    Sum open;
    std::optional<std::int64_t> openStep;
  };

  Track<Sample> seconds_{Range::FiveMinutes};
  Coarse hour_{Range::Hour};
  Coarse day_{Range::Day};
};

/// A sum over the last 50 to 60 seconds. `Sum` has `+=` and `-=`.
template <class Sum>
class LastMinute {
public:
  static constexpr Duration kSlice = 10s;
  static constexpr std::int64_t kSlices = 6;

  /// Where the sum begins, once everything up to `to` has been added.
  static Time startFor(Time to) { return Time(kSlice * (stepNumber(to, kSlice) - kSlices + 1)); }

  /// `sum` is of the whole seconds from `from` to `to`.
  void add(Time from, Time to, const Sum& sum) {
    const auto first = stepNumber(from, kSlice);
    slice(first) += sum;
    sum_ += sum;
    for (auto n = first + 1; n <= std::min(stepNumber(to, kSlice), first + kSlices); ++n) {
      sum_ -= std::exchange(slice(n), Sum{});
    }
  }

  const Sum& sum() const { return sum_; }

private:
  Sum& slice(std::int64_t number) { return slices_[static_cast<std::size_t>(number % kSlices)]; }

  Sum sum_;
  std::array<Sum, kSlices> slices_;
};

}  // namespace sluice::telemetry
