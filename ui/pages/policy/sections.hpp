#pragma once

// The policy's tree as the Policy page divides it.

#include <QString>

#include "policy/policy.hpp"
#include "policy/tree.hpp"

namespace sluice::ui {

struct Section {
  enum class Kind { Limits, Queue, Plan, Model, Tenant, User };

  Kind kind = Kind::Limits;
  Path path;  ///< of its table; empty for Limits, whose table is the whole policy

  /// Its place in the file: `tenants.acme`.
  QString id() const;
  QString title() const;
  QString kindText() const;
  bool hasLimits() const { return kind != Kind::Queue && kind != Kind::Model; }
  /// Where one of its limits is set, here or in what it inherits from.
  Path pathOf(const Limit& limit) const;

  /// Where it has a limit of that name if it sets one itself.
  Path ownPathOf(const Limit& limit) const { return below(path, {"limits", limit.name}); }

  /// What an edit to it is under.
  Path scope() const { return kind == Kind::Limits ? Path{"limits"} : path; }
};

/// The global limits, the queue, then plans, models and tenants by name, each user after its
/// tenant.
std::vector<Section> sectionsOf(const Tree& policy);

/// Those that a section sets, and for a tenant or a user those that it inherits too.
std::vector<Limit> limitsOf(const Policy& policy, const Section& section);

/// How many tenants are on a plan.
std::int64_t tenantsOn(const Policy& policy, std::string_view plan);

}  // namespace sluice::ui
