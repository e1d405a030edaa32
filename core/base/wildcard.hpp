#pragma once

#include <string_view>

namespace sluice {

/// Whether `text` is `pattern` with any run of characters in place of each `*`.
bool matchesWildcard(std::string_view pattern, std::string_view text);

}  // namespace sluice
