#pragma once

#include <bitset>

#include <boost/unordered/unordered_flat_map.hpp>

#include "admission/adaptive_limit.hpp"
#include "limits/ledger.hpp"

namespace sluice {

/// A limit that is on, with its book, ready to be matched against requests.
struct Rule {
  const Limit* limit = nullptr;
  Book* book = nullptr;
  Role role = Role::Refuse;
  bool matchesText = false;  ///< it has a filter that the two sets below do not settle
  std::bitset<kCountOf<Endpoint>> endpoints;
  std::bitset<kCountOf<Priority>> priorities;

  bool appliesTo(const Request& request, Priority priority) const;
};

/// The books of one tenant, or the global ones.
using Shelf = std::vector<std::unique_ptr<Book>>;

/// What the Engine keeps for a tenant across policy changes.
struct TenantState {
  struct UserRules {
    bool blocked = false;
    std::vector<Rule> rules;
  };

  std::uint32_t id = 0;            ///< never used again
  const Tenant* tenant = nullptr;  ///< null once it has left the policy
  std::vector<Rule> rules;         ///< the global ones first
  boost::unordered_flat_map<std::string, UserRules> users;
  Shelf books;
  Habits habits;
  std::int64_t open = 0;
  std::int64_t inFlight = 0;
};

/// The policy in force, laid out for requests, and the books that outlive it.
class Rulebook {
public:
  /// Gives the books their new quotas, and opens those that are missing.
  void apply(PolicyPtr policy, Time now);

  /// Drops the tenants and books that only earlier policies used, if `mayClose` agrees. It is
  /// asked only about books whose `index` is not set in `busy`.
  void tidy(const std::vector<bool>& busy, const std::function<bool(const Book&)>& mayClose);

  const PolicyPtr& policy() const { return policy_; }
  const std::vector<Rule>& globalRules() const { return globalRules_; }

  /// When the first boost ends, or kNever. Apply the policy again then.
  Time expiresAt() const { return expiresAt_; }

  /// Lets each adaptive limit that the request ran under learn from it, and calls `onRaised` with
  /// the books whose quota that raised.
  void adapt(const Decision& decision, const Settlement& settlement,
             const std::function<void(const Book&)>& onRaised);

  /// Null unless the tenant is in the policy.
  TenantState* find(const std::string& tenant);

  /// Null unless a limit uses the book or did so lately.
  const Book* find(const BookName& name);

  /// One more than the highest Book::index.
  std::size_t bookSlots() const { return inPolicy_.size(); }

  void forEachBook(const std::function<void(const Book&)>& visit) const;

private:
  void applyGlobal(Time now);
  void applyTenant(TenantState& state, Time now);
  Book& bookFor(Shelf& shelf, const std::string& tenant, const Limit& limit);
  void addRule(std::vector<Rule>& rules, Shelf& shelf, const std::string& tenant,
               const Limit& limit, double factor, Time now);

  PolicyPtr policy_;
  Time expiresAt_ = kNever;
  std::vector<Rule> globalRules_;
  Shelf globalBooks_;
  std::map<Book*, AdaptiveLimit> adaptive_;
  boost::unordered_flat_map<std::string, std::unique_ptr<TenantState>> tenants_;
  std::uint32_t nextTenantId_ = 0;
  std::vector<bool> inPolicy_;  ///< by Book::index
  std::vector<std::size_t> spareIndices_;
};

/// A quota under a boost.
Quota boosted(Quota quota, double factor);

}  // namespace sluice
