#pragma once

// A decision in words. The text holds clients' names as they came: escape it where it is shown.

#include <string>

#include "admission/decision.hpp"

namespace sluice {

/// "citizen-4471 is out of tokens per minute."
std::string headline(const Decision& decision);

/// "It needed 1,900 (1,500 input + 400 max output) and had 1,000. It fits in 2.7 s."
std::string particulars(const Decision& decision);

/// An amount in a limit's unit: "1,900", or "$0.01".
std::string formatAmount(Unit unit, std::int64_t amount);

/// "req_" and sixteen hex digits.
std::string formatRequestId(std::uint64_t id);

}  // namespace sluice
