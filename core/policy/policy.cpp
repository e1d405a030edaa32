#include "policy/policy.hpp"

#include <algorithm>

#include "base/wildcard.hpp"

namespace sluice {

const Model& Policy::model(std::string_view name) const {
  for (const Model& candidate : models) {
    if (matchesWildcard(candidate.pattern, name)) return candidate;
  }
  static const Model defaults;
  return defaults;
}

const Tenant* Policy::tenant(std::string_view name) const {
  const auto found = tenants.find(name);
  return found == tenants.end() ? nullptr : &found->second;
}

const User* Tenant::user(std::string_view id) const {
  const auto found = users.find(id);
  return found == users.end() ? nullptr : &found->second;
}

const Limit* limitNamed(std::span<const Limit> limits, std::string_view name) {
  const auto found = std::ranges::find(limits, name, &Limit::name);
  return found == limits.end() ? nullptr : &*found;
}

void overlay(std::vector<Limit>& limits, const std::vector<Limit>& over) {
  for (const Limit& limit : over) {
    const auto same = std::ranges::find(limits, limit.name, &Limit::name);
    if (same == limits.end()) {
      limits.push_back(limit);
    } else {
      *same = limit;
    }
  }
}

}  // namespace sluice
