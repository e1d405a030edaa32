#include "ui/pages/policy/sections.hpp"

#include "ui/widgets/text.hpp"

namespace sluice::ui {
namespace {

std::vector<std::string> sortedNames(const Tree& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& entry : table) names.emplace_back(entry.key());
  std::ranges::sort(names);
  return names;
}

}  // namespace

QString Section::id() const {
  return qs(formatPath(scope()));
}

QString Section::title() const {
  if (kind == Kind::Limits) return "Global limits";
  return kind == Kind::Queue ? "Queue" : qs(path.back());
}

QString Section::kindText() const {
  constexpr std::array words = {"", "", "plan", "model", "tenant", "user"};
  return words[static_cast<std::size_t>(kind)];
}

Path Section::pathOf(const Limit& limit) const {
  return sluice::pathOf(limit, kind == Kind::User ? path[1] : "");
}

std::vector<Section> sectionsOf(const Tree& policy) {
  using Kind = Section::Kind;
  std::vector<Section> sections = {{Kind::Limits, {}}, {Kind::Queue, {"queue"}}};
  for (const auto& [kind, key] : {std::pair(Kind::Plan, "plans"), std::pair(Kind::Model, "models"),
                                  std::pair(Kind::Tenant, "tenants")}) {
    for (const std::string& name : sortedNames(tableAt(policy, {key}))) {
      sections.push_back({kind, {key, name}});
      for (const std::string& user : sortedNames(tableAt(policy, {key, name, "users"}))) {
        sections.push_back({Kind::User, {key, name, "users", user}});
      }
    }
  }
  return sections;
}

std::vector<Limit> limitsOf(const Policy& policy, const Section& section) {
  std::vector<Limit> limits;
  if (section.kind == Section::Kind::Limits) {
    limits = policy.limits;
    overlay(limits, policy.everyTenant);
  } else if (section.kind == Section::Kind::Plan) {
    if (policy.plans.contains(section.path[1])) limits = policy.plans.at(section.path[1]);
  } else if (const Tenant* tenant =
                 section.hasLimits() ? policy.tenant(section.path[1]) : nullptr) {
    limits = tenant->limits;
    if (section.kind == Section::Kind::Tenant) return limits;
    std::erase_if(limits, [](const Limit& limit) { return limit.per != Per::User; });
    if (const User* user = tenant->user(section.path[3])) overlay(limits, user->limits);
  }
  return limits;
}

std::int64_t tenantsOn(const Policy& policy, std::string_view plan) {
  return std::ranges::count_if(policy.tenants,
                               [plan](const auto& it) { return it.second.plan == plan; });
}

}  // namespace sluice::ui
