#include "sim/random.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.hpp"

namespace sluice::sim {

Random::Random(std::uint64_t seed, std::string_view stream) : bits_(seed ^ stableHash(stream)) {}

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
