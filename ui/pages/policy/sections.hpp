#pragma once

// The policy's tree as the Policy page divides it.

#include <QString>

#include "policy/limit.hpp"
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
  /// What an edit to it is under.
  Path scope() const { return kind == Kind::Limits ? Path{"limits"} : path; }
};

/// The global limits, the queue, then plans, models and tenants by name, each user after its
/// tenant.
std::vector<Section> sectionsOf(const Tree& policy);

/// A limit as it is written in some table, with its defaults filled in.
struct PlacedLimit {
  Path path;
  Limit limit;
};

/// Nothing if what is at `path` is no valid limit.
std::optional<Limit> limitAt(const Tree& policy, const Path& path);

/// Those that a section sets, and for a tenant or a user those that it inherits too.
std::vector<PlacedLimit> limitsOf(const Tree& policy, const Section& section);

/// How many tenants are on a plan.
std::int64_t tenantsOn(const Tree& policy, std::string_view plan);

}  // namespace sluice::ui
