#pragma once

// JSON trees as text, both ways. Numbers take their shortest exact form: 0.05, 10.

#include <cstdint>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

namespace sluice {

/// Throws an Error that says where the text stops being JSON.
boost::json::value parseJson(std::string_view text);

enum class JsonLayout : std::uint8_t { Compact, Indented };
std::string toJsonText(const boost::json::value& value, JsonLayout layout = JsonLayout::Compact);
std::string toJsonText(const boost::json::object& tree, JsonLayout layout = JsonLayout::Compact);

}  // namespace sluice
