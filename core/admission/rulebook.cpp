#include "admission/rulebook.hpp"

#include <cmath>
#include <utility>

#include "base/hash.hpp"
#include "base/wildcard.hpp"

namespace sluice {
namespace {

bool passes(const std::string& pattern, std::string_view text) {
  return pattern.empty() || matchesWildcard(pattern, text);
}

/// Passed-on calls have no tokens, and embeddings no output.
bool canSpend(Endpoint endpoint, Unit unit) {
  if (endpoint == Endpoint::Passed) return countsRequests(unit);
  return endpoint != Endpoint::Embeddings || unit != Unit::OutputTokens;
}

Rule ruleFor(const Limit& limit, Book& book) {
  const Filter& filter = limit.filter;
  Rule rule{.limit = &limit,
            .book = &book,
            .matchesText = !(filter.model + filter.upstream + filter.endpoint).empty()};
  if (limit.onExceed == OnExceed::Queue) rule.role = Role::Queue;
  if (limit.mode == Mode::Shadow) rule.role = Role::Shadow;
  for (std::size_t i = 0; i < kCountOf<Endpoint>; ++i) {
    const auto endpoint = static_cast<Endpoint>(i);
    rule.endpoints[i] = canSpend(endpoint, limit.unit) &&
                        (endpoint == Endpoint::Passed || passes(filter.endpoint, pathOf(endpoint)));
  }
  for (std::size_t i = 0; i < kCountOf<Priority>; ++i) {
    rule.priorities[i] = passes(filter.priority, kNames<Priority>[i]);
  }
  return rule;
}

}  // namespace

Quota boosted(Quota quota, double factor) {
  for (std::int64_t* value : {&quota.amount, &quota.size}) {
    *value = std::llround(std::min(static_cast<double>(*value) * factor, double{kMaxAmount}));
  }
  return quota;
}

bool Rule::appliesTo(const Request& request, Priority priority) const {
  if (!endpoints[indexOf(request.endpoint)] || !priorities[indexOf(priority)]) return false;
  if (!matchesText) return true;
  const Filter& filter = limit->filter;
  return passes(filter.model, request.model) && passes(filter.upstream, request.upstream) &&
         (request.endpoint != Endpoint::Passed || passes(filter.endpoint, request.path));
}

Book& Rulebook::bookFor(Shelf& shelf, const std::string& tenant, const Limit& limit) {
  for (const auto& book : shelf) {
    const BookName& name = book->name;
    if (name.limit == limit.name && name.unit == limit.unit && name.per == limit.per) return *book;
  }
  if (spareIndices_.empty()) {
    spareIndices_.push_back(inPolicy_.size());
    inPolicy_.push_back(false);
  }
  shelf.push_back(std::make_unique<Book>(Book{.name = {tenant, limit.name, limit.unit, limit.per},
                                              .index = spareIndices_.back(),
                                              .quota = limit.quota}));
  spareIndices_.pop_back();
  return *shelf.back();
}

void Rulebook::addRule(std::vector<Rule>& rules, Shelf& shelf, const std::string& tenant,
                       const Limit& limit, double factor, Time now) {
  if (limit.mode == Mode::Off) return;
  Book& book = bookFor(shelf, tenant, limit);
  // A book's own quota is the tenant's, or the first user's if only users have this limit.
  if (!inPolicy_[book.index]) {
    inPolicy_[book.index] = true;
    if (const Quota quota = boosted(limit.quota, factor); quota != book.quota) {
      book.quota = quota;
      book.changedAt = now;
    }
  }
  rules.push_back(ruleFor(limit, book));
}

void Rulebook::applyGlobal(Time now) {
  globalRules_.clear();
  for (const Limit& limit : policy_->limits) addRule(globalRules_, globalBooks_, "", limit, 1, now);

  auto earlier = std::exchange(adaptive_, {});
  for (const Rule& rule : globalRules_) {
    // In shadow it holds nobody back, so it could learn nothing.
    if (!rule.limit->adaptive || rule.role == Role::Shadow) continue;
    const std::int64_t ceiling = rule.limit->quota.size;
    adaptive_.insert(earlier.extract(rule.book));
    AdaptiveLimit& adaptive = adaptive_.try_emplace(rule.book, ceiling, now).first->second;
    adaptive.setCeiling(ceiling);
    rule.book->quota.amount = rule.book->quota.size = adaptive.value();
  }
}

void Rulebook::adapt(const Decision& decision, const Settlement& settlement,
                     const std::function<void(const Book&)>& onRaised) {
  for (auto& [book, adaptive] : adaptive_) {
    for (const Check& check : decision.checks) {
      if (!check.limit->adaptive || check.limit->name != book->name.limit) continue;
      adaptive.onSettled(decision, check, settlement);
      const bool raised = adaptive.value() > book->quota.size;
      book->quota.amount = book->quota.size = adaptive.value();
      if (raised) onRaised(*book);
    }
  }
}

void Rulebook::applyTenant(TenantState& state, Time now) {
  const Tenant& tenant = *state.tenant;
  double factor = 1;
  if (tenant.boost && now < tenant.boost->until) {
    factor = tenant.boost->factor;
    expiresAt_ = std::min(expiresAt_, tenant.boost->until);
  }

  state.rules = globalRules_;
  for (const Limit& limit : tenant.limits) {
    addRule(state.rules, state.books, tenant.name, limit, factor, now);
  }

  std::map<const Book*, std::map<Subject, Quota>> exceptions;
  for (const auto& [name, user] : tenant.users) {
    auto& own = state.users[name] = {.blocked = user.blocked, .rules = state.rules};
    for (const Limit& limit : user.limits) {
      std::erase_if(own.rules, [&](const Rule& rule) {
        return rule.limit->per != Per::Global && rule.limit->name == limit.name;
      });
      if (limit.mode == Mode::Off) continue;
      addRule(own.rules, state.books, tenant.name, limit, factor, now);
      exceptions[own.rules.back().book][stableHash(name)] = boosted(limit.quota, factor);
    }
  }
  for (const auto& book : state.books) {
    if (!inPolicy_[book->index] || (exceptions.empty() && book->exceptions.empty())) continue;
    if (auto& wanted = exceptions[book.get()]; wanted != book->exceptions) {
      book->exceptions = std::move(wanted);
      book->changedAt = now;
    }
  }
}

void Rulebook::apply(PolicyPtr policy, Time now) {
  policy_ = std::move(policy);
  expiresAt_ = kNever;
  inPolicy_.assign(inPolicy_.size(), false);

  applyGlobal(now);

  for (const auto& [name, state] : tenants_) {
    state->tenant = nullptr;
    state->rules.clear();
    state->users.clear();
  }
  for (const auto& [name, tenant] : policy_->tenants) {
    auto& state = tenants_[name];
    if (!state) state = std::make_unique<TenantState>(TenantState{.id = nextTenantId_++});
    state->tenant = &tenant;
    applyTenant(*state, now);
  }
}

void Rulebook::tidy(const std::vector<bool>& busy,
                    const std::function<bool(const Book&)>& mayClose) {
  const auto closes = [&](const std::unique_ptr<Book>& book) {
    if (inPolicy_[book->index] || busy[book->index] || !mayClose(*book)) return false;
    spareIndices_.push_back(book->index);
    return true;
  };
  std::erase_if(globalBooks_, closes);
  erase_if(tenants_, [&](const auto& entry) {
    TenantState& state = *entry.second;
    std::erase_if(state.books, closes);
    return state.tenant == nullptr && state.open == 0 && state.books.empty();
  });
}

TenantState* Rulebook::find(const std::string& tenant) {
  const auto found = tenants_.find(tenant);
  return found != tenants_.end() && found->second->tenant ? found->second.get() : nullptr;
}

const Book* Rulebook::find(const BookName& name) {
  const TenantState* state = find(name.tenant);
  for (const auto& book : state ? state->books : globalBooks_) {
    if (book->name == name) return book.get();
  }
  return nullptr;
}

void Rulebook::forEachBook(const std::function<void(const Book&)>& visit) const {
  for (const auto& book : globalBooks_) visit(*book);
  for (const auto& [name, state] : tenants_) {
    for (const auto& book : state->books) visit(*book);
  }
}

}  // namespace sluice
