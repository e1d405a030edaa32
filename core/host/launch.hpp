#pragma once

#include "host/options.hpp"
#include "policy/config.hpp"
#include "sim/scenario/scenario.hpp"

namespace sluice::host {

/// The command line and the file that it names, made into one.
struct Launch {
  /// Throws an Error for whatever can be told wrong before anything has started.
  explicit Launch(Options given);

  Options options;
  std::string name;    ///< for the window's title
  std::string source;  ///< of the policy, for a revision's note
  Config config;       ///< as it was written
  Settings settings;   ///< with the command line's changes
  sim::MockSettings mock;
  sim::ScenarioPtr scenario;       ///< null for a live gateway
  std::filesystem::path stateDir;  ///< empty for a scenario
};

}  // namespace sluice::host
