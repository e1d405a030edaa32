#pragma once

// Trees as TOML.

#include <string>

#include "policy/tree.hpp"

namespace sluice {

/// A policy laid out as a person would write it.
std::string toToml(const Tree& policy);

/// One value on one line: `"20k/min"`, `{ concurrency = 8 }`.
std::string toInlineToml(const boost::json::value& value);

}  // namespace sluice
