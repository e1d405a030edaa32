#pragma once

// Keys outlive edits: one that was made live is not lost to a file, and a revoked one stays dead.

#include "control/proposal.hpp"
#include "policy/policy.hpp"

namespace sluice::control {

/// Amends a proposal and its resolved policy `next` so that both rules hold, with a notice for each
/// amendment. Gives the history as it will be.
KeyHistory applyKeyRules(Proposal& proposal, Policy& next, const State& state, const Policy& now);

/// What Policy::revokedKeys holds.
Hashes formerKeys(const KeyHistory& history);

}  // namespace sluice::control
