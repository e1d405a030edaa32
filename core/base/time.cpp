#include "base/time.hpp"

namespace sluice {

Time realNow() {
  using namespace std::chrono;
  static const auto offset = system_clock::now() - steady_clock::now().time_since_epoch();
  return time_point_cast<Duration>(offset + steady_clock::now().time_since_epoch());
}

}  // namespace sluice
