#include "base/time.hpp"

#include <ctime>

namespace sluice {
namespace {

Duration readClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1000);
}

}  // namespace

Time realNow() {
  static const Duration bootedAt = readClock(CLOCK_REALTIME) - readClock(CLOCK_BOOTTIME);
  return Time(bootedAt + readClock(CLOCK_BOOTTIME));
}

}  // namespace sluice
