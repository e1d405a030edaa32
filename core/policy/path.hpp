#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "policy/limit.hpp"

namespace sluice {

/// The keys that lead to a place in a tree. An array's element is named by its index.
using Path = std::vector<std::string>;

/// As a dotted TOML key: `models."gpt-4o*".price`.
std::string formatPath(const Path& path);

/// Where a limit was set. `tenant` matters only for a limit set on one of its users.
Path pathOf(const Limit& limit, std::string_view tenant);

Path below(Path path, const Path& more);

}  // namespace sluice
