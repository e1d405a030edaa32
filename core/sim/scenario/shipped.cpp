#include "sim/scenario/scenario.hpp"

namespace sluice::embedded {
std::string_view scenario_demo();
std::string_view scenario_deadline_day();
std::string_view scenario_eleventh_request();
std::string_view scenario_multi_tier();
std::string_view scenario_algorithms();
std::string_view scenario_noisy_neighbour();
std::string_view scenario_batch_and_interactive();
std::string_view scenario_retry_storm();
std::string_view scenario_runaway_agent();
}  // namespace sluice::embedded

namespace sluice::sim {

std::span<const ShippedScenario> shippedScenarios() {
  static const auto scenarios = std::to_array<ShippedScenario>({
      {"demo", embedded::scenario_demo()},
      {"deadline-day", embedded::scenario_deadline_day()},
      {"eleventh-request", embedded::scenario_eleventh_request()},
      {"multi-tier", embedded::scenario_multi_tier()},
      {"algorithms", embedded::scenario_algorithms()},
      {"noisy-neighbour", embedded::scenario_noisy_neighbour()},
      {"batch-and-interactive", embedded::scenario_batch_and_interactive()},
      {"retry-storm", embedded::scenario_retry_storm()},
      {"runaway-agent", embedded::scenario_runaway_agent()},
  });
  return scenarios;
}

}  // namespace sluice::sim
