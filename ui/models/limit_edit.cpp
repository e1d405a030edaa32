#include "ui/models/limit_edit.hpp"

#include <algorithm>
#include <cmath>

#include "policy/quantity.hpp"

namespace sluice::ui {
namespace {

boost::json::value amountValue(std::int64_t amount, Unit unit) {
  return unit == Unit::Usd ? boost::json::value(spellAmount(amount, unit))
                           : boost::json::value(amount);
}

Tree rateFields(const Limit& limit, const Rate& rate) {
  const Quota& old = limit.quota;
  Tree fields;
  fields[nameOf(limit.unit)] = spellRate(rate, limit.unit);
  if (old.size != old.amount && old.amount > 0 && rate.amount > 0) {
    const double growth = static_cast<double>(rate.amount) / toSeconds(rate.period) /
                          (static_cast<double>(old.amount) / toSeconds(old.period));
    const double burst = std::clamp<double>(static_cast<double>(old.size) * growth, 1, kMaxAmount);
    fields["burst"] = amountValue(std::llround(burst), limit.unit);
  }
  return fields;
}

}  // namespace

const Limit* findLimit(const Policy& policy, const LimitKey& key) {
  if (key.tenant.empty()) return limitNamed(policy.limits, key.name);
  const Tenant* tenant = policy.tenant(key.tenant);
  return tenant ? limitNamed(tenant->limits, key.name) : nullptr;
}

const Limit* inheritedLimit(const Policy& policy, const LimitKey& key) {
  const Limit* own = findLimit(policy, key);
  if (!own || own->origin.kind != Origin::Kind::Tenant) return nullptr;
  const std::string& plan = policy.tenant(key.tenant)->plan;
  const Limit* planned = plan.empty() ? nullptr : limitNamed(policy.plans.at(plan), key.name);
  return planned ? planned : limitNamed(policy.everyTenant, key.name);
}

Path editPathOf(const LimitKey& key) {
  if (key.tenant.empty()) return {"limits", key.name};
  return {"tenants", key.tenant, "limits", key.name};
}

Tree limitPatch(const Tree& tree, const Limit& limit, const LimitKey& key, const Tree& fields) {
  Tree table = tableAt(tree, pathOf(limit, key.tenant));
  for (const auto& field : fields) table[field.key()] = field.value();
  return patchAt(editPathOf(key), std::move(table));
}

Tree amountFields(const Limit& limit, std::int64_t amount) {
  if (!isHeld(limit.unit)) return rateFields(limit, {amount, limit.quota.period});
  Tree fields;
  fields[nameOf(limit.unit)] = amount;
  return fields;
}

Tree typedFields(const Limit& limit, std::string_view text) {
  if (hasPeriod(text) && !isHeld(limit.unit)) return rateFields(limit, parseRate(text, limit.unit));
  return amountFields(limit, parseAmount(text, limit.unit));
}

}  // namespace sluice::ui
