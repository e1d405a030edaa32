#include "base/format.hpp"

#include <cmath>

#include <fmt/format.h>

#include "base/traffic.hpp"

namespace sluice {
namespace {

/// One decimal under `wholeFrom` unless it is zero, and none from there up.
std::string shortDecimal(double value, double wholeFrom) {
  const double rounded =
      std::abs(value) < wholeFrom ? std::round(value * 10) / 10 : std::round(value);
  return fmt::format("{:g}", rounded);
}

}  // namespace

std::string formatCount(std::int64_t count) {
  std::string text = fmt::format("{}", count);
  const std::size_t sign = count < 0 ? 1 : 0;
  for (std::size_t end = text.size(); end > sign + 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string formatCompact(double value) {
  for (const char* suffix : {"", "k", "M", "B"}) {
    if (std::abs(value) < 999.5) return shortDecimal(value, *suffix == 0 ? 10 : 100) + suffix;
    value /= 1000;
  }
  return shortDecimal(value, 100) + "T";
}

std::string formatUsd(std::int64_t nanos) {
  if (nanos < 0) return "-" + formatUsd(-nanos);
  const double usd = static_cast<double>(nanos) / kNanosPerUsd;
  if (usd >= 100 || nanos % kNanosPerUsd == 0) return "$" + formatCount(std::llround(usd));
  const int decimals = usd >= 0.01 ? 2 : 1 - static_cast<int>(std::floor(std::log10(usd)));
  return fmt::format("${:.{}f}", usd, decimals);
}

std::string formatDuration(Duration duration) {
  const double seconds = toSeconds(duration);
  if (duration == 0s) return "0 s";
  if (seconds < 0.9995) return shortDecimal(seconds * 1000, 10) + " ms";
  if (duration < 120s) return shortDecimal(seconds, 10) + " s";
  if (duration < 2h) return shortDecimal(seconds / 60, 10) + " min";
  if (duration < 48h) return shortDecimal(seconds / 3600, 10) + " h";
  return shortDecimal(seconds / 86400, 10) + " days";
}

}  // namespace sluice
