#pragma once

#include <chrono>

namespace sluice {

using namespace std::chrono_literals;

using Duration = std::chrono::microseconds;

/// An instant on the Unix epoch, real or virtual. Microseconds stay exact in Redis's doubles.
using Time = std::chrono::sys_time<Duration>;

inline constexpr Time kNever = Time::max();

constexpr double toSeconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

constexpr Duration fromSeconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

/// The wall clock at start plus the time that has passed since, in which the machine may have
/// slept. Setting the clock therefore mints no tokens.
Time realNow();

}  // namespace sluice
