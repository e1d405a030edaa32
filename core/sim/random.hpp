#pragma once

#include <cstdint>
#include <string_view>

namespace sluice::sim {

inline constexpr std::uint64_t kDefaultSeed = 1;

/// A distribution of token counts: log-normal if it has a median, else even from `min` to `max`.
struct Lengths {
  std::int64_t min = 1;
  std::int64_t max = 1;
  std::int64_t median = 0;
  double sigma = 0;

  static constexpr Lengths exactly(std::int64_t tokens) { return {tokens, tokens}; }
  bool operator==(const Lengths&) const = default;
};

/// Draws that are the same with every standard library, which <random>'s distributions are not.
class Random {
public:
  /// Each `stream` of a seed is independent, so that one part's draws never shift another's.
  Random(std::uint64_t seed, std::string_view stream);

  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }  ///< in [0, 1)
  bool chance(double probability) { return probability > 0 && uniform() < probability; }
  std::int64_t below(std::int64_t bound);
  double exponential();  ///< with mean 1
  std::int64_t draw(const Lengths& lengths);

private:
  std::uint64_t next();

  std::uint64_t state_;
};

}  // namespace sluice::sim
