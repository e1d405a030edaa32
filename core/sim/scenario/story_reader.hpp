#pragma once

#include "sim/scenario/scenario.hpp"

namespace sluice::sim {

/// Reads `[scenario]` and `[[captions]]`: what the player says and shows. Their figures are checked
/// against `scenario.variants`, unless there are none yet.
void readStory(Table& top, Scenario& scenario);

}  // namespace sluice::sim
