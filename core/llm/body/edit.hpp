#pragma once

// New bodies from old. `parsed` is `text`, and the members that stay are copied byte for byte.

#include <functional>

#include "llm/body/reader.hpp"

namespace sluice::llm {

/// The members whose keys `keep` accepts, and then `added`, which may be empty.
std::string withMembers(std::string_view text, JsonObject parsed,
                        const std::function<bool(std::string_view key)>& keep,
                        std::string_view added);

/// Without `priority`, and asking for a stream's usage. Empty if it is so already.
std::string editedForUpstream(std::string_view text, JsonObject parsed, const BodyFacts& facts);

}  // namespace sluice::llm
