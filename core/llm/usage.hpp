#pragma once

#include <optional>
#include <string_view>

#include "base/traffic.hpp"

namespace sluice::llm {

/// What a plain reply says that it used. Nothing if that cannot be read, or is all zeros,
/// which is how some servers say that they do not know. Of a huge reply the last 16 kB suffice,
/// if `usage` is among them.
std::optional<Usage> replyUsage(Endpoint endpoint, std::string_view body);

}  // namespace sluice::llm
