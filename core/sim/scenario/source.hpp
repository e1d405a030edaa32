#pragma once

// A `[traffic.NAME]` table. Its times count from the scenario's start, after the warm-up.

#include <vector>

#include "admission/request.hpp"
#include "sim/random.hpp"

namespace sluice::sim {

enum class RetryHabit : std::uint8_t { Obey, AtOnce, BackOff };
constexpr std::array<std::string_view, 3> namesOf(RetryHabit) {
  return {"obey", "at-once", "back-off"};
}

/// What a client does about a refusal, a fault or a slow answer.
struct Habits {
  std::int64_t retries = 0;
  RetryHabit retry = RetryHabit::Obey;
  std::optional<Duration> patience;  ///< for one attempt's whole answer
};

/// From `at`, the rate moves smoothly to `to`.
struct Ramp {
  Duration at{};
  Duration over{};
  double to = 0;
};

struct Spike {
  Duration at{};
  Duration lasts{};
  std::optional<Duration> every;
  double factor = 1;
};

/// The rate swings by `depth` of itself either way.
struct Wave {
  Duration period = 1min;
  double depth = 0;
};

/// A request at a set time. What it leaves out is drawn as for the source's other requests.
struct Scripted {
  Duration at{};
  std::optional<std::int64_t> input;
  std::optional<std::int64_t> output;
  std::optional<std::int64_t> maxOutput;
  std::string user;
  std::string model;
};

struct Source {
  std::string name;
  std::string label;
  /// What its requests have in common. With several `users`, `request.user` starts their names.
  Request request;
  std::int64_t users = 1;
  Lengths input{.min = 10, .max = 8000, .median = 600, .sigma = 0.6};
  Lengths output{.min = 60, .max = 800, .median = 160, .sigma = 0.55};
  Habits habits;
  std::int64_t spentNanos = 0;  ///< of its tenant's budgets, before the run
  double hangUps = 0;           ///< the share that leave within ten seconds, whatever happens

  double rate = 0;          ///< requests a second, at random instants
  std::vector<Ramp> ramps;  ///< in order
  std::vector<Spike> spikes;
  Wave wave;
  /// Each sends its next request when its last is over. A source with workers has nothing else.
  std::int64_t workers = 0;
  Duration workersStart = -24h;
  std::vector<Scripted> script;  ///< in order

  double rateAt(Duration time) const;
  double peakRate() const;
};

}  // namespace sluice::sim
