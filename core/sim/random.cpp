#include "sim/random.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/hash.hpp"

namespace sluice::sim {

Random::Random(std::uint64_t seed, std::string_view stream) : state_(seed) {
  state_ = next() ^ stableHash(stream);
}

/// SplitMix64. Its state is one word, which matters with a stream for each of 10,000 tenants.
std::uint64_t Random::next() {
  std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

std::int64_t Random::below(std::int64_t bound) {
  return static_cast<std::int64_t>(uniform() * static_cast<double>(bound));
}

double Random::exponential() {
  return -std::log(1 - uniform());
}

std::int64_t Random::draw(const Lengths& lengths) {
  if (lengths.min == lengths.max) return lengths.min;
  if (lengths.median == 0) return lengths.min + below(lengths.max - lengths.min + 1);
  const double radius = std::sqrt(2 * exponential());
  const double normal = radius * std::cos(2 * std::numbers::pi * uniform());
  const double tokens = static_cast<double>(lengths.median) * std::exp(lengths.sigma * normal);
  return std::llround(
      std::clamp(tokens, static_cast<double>(lengths.min), static_cast<double>(lengths.max)));
}

}  // namespace sluice::sim
