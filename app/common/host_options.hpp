#pragma once

#include <CLI/App.hpp>

#include "host/options.hpp"

namespace sluice::app {

/// The options that `sluice` and `sluiced serve` share: --config, --upstream, --scenario, --listen,
/// --admin-listen, --state-dir, --store and --threads.
void addHostOptions(CLI::App& command, host::Options& options);

}  // namespace sluice::app
