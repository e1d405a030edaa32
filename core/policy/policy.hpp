#pragma once

// The policy, validated and resolved. It is immutable: a change makes a new one.

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "policy/limit.hpp"

namespace sluice {

template <class T>
using ByName = std::map<std::string, T, std::less<>>;

struct LanePolicy {
  Duration maxWait = 8s;
  double minShare = 0.05;  ///< what it keeps while a higher priority is waiting too
};

struct QueuePolicy {
  PerPriority<LanePolicy> lanes;
  std::int64_t maxDepth = 10'000;
  std::int64_t maxBytes = std::int64_t{1} << 30;  ///< of the waiting requests' bodies
  std::optional<Duration> retryAfter;
};

/// Nano-dollars a million tokens.
struct Price {
  std::int64_t input = 0;
  std::int64_t cachedInput = 0;
  std::int64_t cacheWrite = 0;
  std::int64_t output = 0;
};

struct Model {
  std::string pattern = "*";
  /// Left out, input is counted in o200k_base and corrected by what the server reports.
  std::optional<TokenizerKind> tokenizer;
  std::int64_t defaultMaxTokens = 1024;
  std::optional<std::int64_t> reserveOutput;
  std::optional<Price> price;
};

struct Key {
  std::string sha256;  ///< 64 lower-case hex digits
  std::optional<Priority> priority;
};

struct User {
  bool blocked = false;
  std::string plan;
  std::vector<Limit> limits;  ///< per-user limits that replace the tenant's by name, or add to them
};

struct Boost {
  double factor = 1;
  Time until;
};

struct Tenant {
  std::string name;
  std::string plan;
  double weight = 1;
  Priority priority = Priority::Standard;
  bool anonymous = false;
  bool trustUserId = false;
  bool suspended = false;
  std::optional<Boost> boost;
  std::optional<std::int64_t> reserveOutput;
  /// All of its limits but those per global: from [limits], its plan and itself, each replacing
  /// the one before by name. Limits that are off are kept, so that they can be shown.
  std::vector<Limit> limits;
  ByName<Key> keys;
  ByName<User> users;

  const User* user(std::string_view id) const;  ///< null unless the policy names it
};

struct Policy {
  QueuePolicy queue;
  std::vector<Limit> limits;       ///< those per global
  std::vector<Limit> everyTenant;  ///< the others under [limits], which each tenant inherits
  ByName<std::vector<Limit>> plans;
  std::vector<Model> models;  ///< the most specific pattern first
  ByName<Tenant> tenants;
  /// Hashes of the keys that were once in the policy. None of them may pass as a placeholder.
  std::set<std::string, std::less<>> revokedKeys;

  /// The first model whose pattern matches, else the defaults.
  const Model& model(std::string_view name) const;
  const Tenant* tenant(std::string_view name) const;  ///< null if there is none
};

/// Null if there is none of that name.
const Limit* limitNamed(std::span<const Limit> limits, std::string_view name);

/// Each of `over` replaces the limit of its name in `limits`, or joins them.
void overlay(std::vector<Limit>& limits, const std::vector<Limit>& over);

using PolicyPtr = std::shared_ptr<const Policy>;

}  // namespace sluice
