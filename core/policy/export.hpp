#pragma once

// Trees as text. Numbers take their shortest exact form: 0.05, 10.

#include <string>

#include "policy/tree.hpp"

namespace sluice {

/// A policy laid out as a person would write it.
std::string toToml(const Tree& policy);

/// One value on one line: `"20k/min"`, `{ concurrency = 8 }`.
std::string toInlineToml(const boost::json::value& value);

enum class JsonLayout : std::uint8_t { Compact, Indented };
std::string toJsonText(const boost::json::value& value, JsonLayout layout = JsonLayout::Compact);
std::string toJsonText(const Tree& tree, JsonLayout layout = JsonLayout::Compact);

}  // namespace sluice
