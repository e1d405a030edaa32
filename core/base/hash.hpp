#pragma once

#include <cstdint>
#include <string_view>

namespace sluice {

/// The same on every machine and in every release: stored balances are keyed by it.
std::uint64_t stableHash(std::string_view text);

}  // namespace sluice
