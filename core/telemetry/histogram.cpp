#include "telemetry/histogram.hpp"

#include <algorithm>
#include <cmath>

namespace sluice::telemetry {

double Histogram::lowerEdge(std::size_t bucket) {
  constexpr std::size_t steps = 1U << kStepBits;
  return std::ldexp(static_cast<double>(steps + bucket % steps),
                    static_cast<int>(bucket / steps + kFloorBits - kStepBits));
}

std::optional<Duration> Histogram::quantile(double share) const {
  if (total_ == 0) return std::nullopt;
  double rank = share * static_cast<double>(total_) - static_cast<double>(total_ - waited_);
  if (rank <= 0) return Duration::zero();
  std::size_t bucket = 0;
  while (bucket + 1 < kBuckets && rank > counts_[bucket]) rank -= counts_[bucket++];
  const double within = rank / std::max(counts_[bucket], 1U);
  return Duration(std::llround(std::lerp(lowerEdge(bucket), lowerEdge(bucket + 1), within)));
}

Histogram& Histogram::operator+=(const Histogram& other) {
  total_ += other.total_;
  if (other.waited_ == 0) return *this;
  waited_ += other.waited_;
  for (std::size_t i = 0; i < kBuckets; ++i) counts_[i] += other.counts_[i];
  return *this;
}

Histogram& Histogram::operator-=(const Histogram& other) {
  total_ -= other.total_;
  if (other.waited_ == 0) return *this;
  waited_ -= other.waited_;
  for (std::size_t i = 0; i < kBuckets; ++i) counts_[i] -= other.counts_[i];
  return *this;
}

}  // namespace sluice::telemetry
