#pragma once

// Changing one limit of a policy tree.

#include "policy/policy.hpp"
#include "policy/tree.hpp"

namespace sluice::ui {

/// A limit as it applies to a tenant. With no tenant it is one per global.
struct LimitKey {
  std::string tenant;
  std::string name;

  bool operator==(const LimitKey&) const = default;
};

/// Null if there is none.
const Limit* findLimit(const Policy& policy, const LimitKey& key);

/// The one that a tenant's own limit stands in place of, or null.
const Limit* inheritedLimit(const Policy& policy, const LimitKey& key);

/// Where an edit goes: to the tenant itself, so that no other tenant's limit moves with it.
Path editPathOf(const LimitKey& key);

/// The patch that sets `fields` on `limit`. A limit that is inherited is copied to the tenant
/// whole.
Tree limitPatch(const Tree& tree, const Limit& limit, const LimitKey& key, const Tree& fields);

/// The fields for a new amount in the limit's own period. A burst of its own keeps its proportion.
Tree amountFields(const Limit& limit, std::int64_t amount);

/// The fields for a value as typed: `20k/min`, or an amount alone. Throws an Error.
Tree typedFields(const Limit& limit, std::string_view text);

}  // namespace sluice::ui
