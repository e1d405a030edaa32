#pragma once

#include "admission/flight.hpp"

namespace sluice {

/// Works out, under the policy in force, a request's priority, what it reserves, and its line and
/// check for each limit that applies. Lines that it has already taken are kept.
///
/// Returns why no wait would help it, or Reason::None.
Reason plan(Flight& flight, const PolicyPtr& policy);

/// Copies the ledger's answer into the decision's checks.
void recordAnswer(Flight& flight);

}  // namespace sluice
