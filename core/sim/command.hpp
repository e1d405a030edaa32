#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "sim/random.hpp"

namespace sluice::sim {

/// The arguments of `sluiced simulate`.
struct SimulateOptions {
  std::string scenario;             ///< a shipped name or a file
  std::string config;               ///< a file whose policy replaces the scenario's
  std::vector<std::string> traces;  ///< each TENANT=FILE
  std::string variant;              ///< such as `no-limits`
  std::uint64_t seed = kDefaultSeed;
  bool json = false;
};

/// Writes the report to `out`, and notes and a long run's progress to `err`. Throws an Error for
/// bad input, before it has written to `out`.
void simulateCommand(const SimulateOptions& options, std::ostream& out, std::ostream& err);

}  // namespace sluice::sim
