#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "base/time.hpp"

namespace sluice::telemetry {

/// Waits, in buckets of an eighth of a doubling from a millisecond to half an hour. Anything
/// shorter counts as no wait.
class Histogram {
public:
  void add(Duration wait) {
    ++total_;
    if (wait.count() < kFloor) return;
    const auto bucket = bucketOf(static_cast<std::uint64_t>(wait.count()));
    ++counts_[bucket];
    ++waited_;
  }

  /// Unknown if it is empty.
  std::optional<Duration> quantile(double share) const;

  std::int64_t count() const { return total_; }
  Histogram& operator+=(const Histogram& other);
  Histogram& operator-=(const Histogram& other);

private:
  static constexpr unsigned kFloorBits = 10;
  static constexpr unsigned kStepBits = 3;
  static constexpr std::int64_t kFloor = 1 << kFloorBits;
  static constexpr std::size_t kBuckets = 21 << kStepBits;

  static std::size_t bucketOf(std::uint64_t micros) {
    const auto top = static_cast<unsigned>(std::bit_width(micros)) - 1;
    const auto step = (micros >> (top - kStepBits)) & ((1U << kStepBits) - 1);
    return std::min(((top - kFloorBits) << kStepBits) + step, kBuckets - 1);
  }
  static double lowerEdge(std::size_t bucket);

  std::int64_t total_ = 0;
  std::int64_t waited_ = 0;  ///< the sum of `counts_`: while it is zero they need not be touched
  std::array<std::uint32_t, kBuckets> counts_{};
};

}  // namespace sluice::telemetry
