#pragma once

// The validator's parts. Other folders come in through config.hpp.

#include "policy/policy.hpp"
#include "policy/settings.hpp"
#include "policy/table.hpp"

namespace sluice {

/// The top-level keys that are policy. With `version`, they are all that a policy tree holds.
inline constexpr std::array<std::string_view, 5> kPolicyKeys = {"queue", "limits", "plans",
                                                                "models", "tenants"};
inline constexpr std::array<std::string_view, 4> kSettingKeys = {"gateway", "admin", "store",
                                                                 "upstreams"};

/// Relative paths start from `folder`.
Settings readSettings(Table& top, const std::filesystem::path& folder);

/// Filters must match one of `upstreams`, unless none is known.
Policy readPolicy(Table& top, std::span<const std::string_view> upstreams);

/// The `limits` table of `owner`.
std::vector<Limit> readLimits(Table& owner, const Origin& origin,
                              std::span<const std::string_view> upstreams);

/// Notes a problem unless the table's name can stand in a header, a URL and a metric's label.
void requirePlainName(Table& table);

}  // namespace sluice
