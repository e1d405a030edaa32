#include "ui/models/limit_edit.hpp"

#include <algorithm>
#include <cmath>

#include "policy/quantity.hpp"
#include "policy/toml_text.hpp"

namespace sluice::ui {
namespace {

constexpr double kScaleDecades = 3;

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
  const auto tenant = policy.tenants.find(key.tenant);
  if (!key.tenant.empty() && tenant == policy.tenants.end()) return nullptr;
  const std::vector<Limit>& limits = key.tenant.empty() ? policy.limits : tenant->second.limits;
  const auto found = std::ranges::find(limits, key.name, &Limit::name);
  return found == limits.end() ? nullptr : &*found;
}

Path editPathOf(const LimitKey& key) {
  if (key.tenant.empty()) return {"limits", key.name};
  return {"tenants", key.tenant, "limits", key.name};
}

Tree limitPatch(const Tree& tree, const Limit& limit, const LimitKey& key, const Tree& fields) {
  const boost::json::value* written = valueAt(tree, pathOf(limit, key.tenant));
  Tree table = written && written->is_object() ? written->get_object() : Tree();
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
  const bool hasPeriod =
      text.find('/') != std::string_view::npos ||
      std::ranges::count_if(text, [](unsigned char c) { return std::isalpha(c); }) > 1;
  if (hasPeriod && !isHeld(limit.unit)) return rateFields(limit, parseRate(text, limit.unit));
  return amountFields(limit, parseAmount(text, limit.unit));
}

std::optional<Inherited> inheritedLimit(const Tree& tree, const Policy& policy,
                                        const LimitKey& key) {
  const Limit* own = findLimit(policy, key);
  if (!own || own->origin.kind != Origin::Kind::Tenant) return {};
  const Origin plan{Origin::Kind::Plan, policy.tenants.find(key.tenant)->second.plan};
  for (const Origin& origin : {plan, Origin()}) {
    Path path = pathOf({.name = key.name, .origin = origin}, key.tenant);
    path.emplace_back(nameOf(own->unit));
    if (const boost::json::value* value = valueAt(tree, path)) {
      return Inherited{
          origin, value->is_string() ? std::string(value->get_string()) : toInlineToml(*value)};
    }
  }
  return {};
}

LogScale::LogScale(double around, double least)
    : least_(least),
      low_(std::max(least, std::pow(10, std::floor(std::log10(std::max(around, least))) - 1))) {}

double LogScale::valueAt(double fraction) const {
  const double exact = low_ * std::pow(10, fraction * kScaleDecades);
  const double step = std::max(least_, std::pow(10, std::floor(std::log10(exact)) - 1));
  return std::round(exact / step) * step;
}

double LogScale::fractionOf(double value) const {
  return std::log10(std::max(value, low_) / low_) / kScaleDecades;
}

bool LogScale::suits(double value) const {
  return fractionOf(value) < 0.97 && (fractionOf(value) > 0.03 || low_ == least_);
}

}  // namespace sluice::ui
