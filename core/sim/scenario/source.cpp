#include "sim/scenario/source.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace sluice::sim {
namespace {

bool isSpiking(const Spike& spike, Duration time) {
  Duration since = time - spike.at;
  // A repeating spike reaches back into the warm-up too.
  if (spike.every) since = (since % *spike.every + *spike.every) % *spike.every;
  return since >= 0s && since < spike.lasts;
}

}  // namespace

double Source::rateAt(Duration time) const {
  double current = rate;
  for (const Ramp& ramp : ramps) {
    if (time < ramp.at) break;
    const double done =
        time >= ramp.at + ramp.over ? 1 : toSeconds(time - ramp.at) / toSeconds(ramp.over);
    current = std::lerp(current, ramp.to, done * done * (3 - 2 * done));
  }
  for (const Spike& spike : spikes) {
    if (isSpiking(spike, time)) current *= spike.factor;
  }
  if (wave.depth == 0) return current;
  const double turns = toSeconds(time) / toSeconds(wave.period);
  return current * (1 + wave.depth * std::sin(2 * std::numbers::pi * turns));
}

double Source::peakRate() const {
  double peak = rate;
  for (const Ramp& ramp : ramps) peak = std::max(peak, ramp.to);
  double factor = 1;
  for (const Spike& spike : spikes) factor = std::max(factor, spike.factor);
  return peak * factor * (1 + wave.depth);
}

}  // namespace sluice::sim
