#include "ui/pages/policy/sections.hpp"

#include "policy/config.hpp"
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

std::string planOf(const Tree& table) {
  const boost::json::value* plan = table.if_contains("plan");
  return plan && plan->is_string() ? std::string(plan->get_string()) : "";
}

/// Each limit of the table at `owner` that `applies` replaces the one of its name, or is added.
void overlayLimits(std::vector<PlacedLimit>& limits, const Tree& policy, const Path& owner,
                   bool (*applies)(Per)) {
  for (const auto& entry : tableAt(policy, below(owner, {"limits"}))) {
    const Path path = below(owner, {"limits", entry.key()});
    const std::optional<Limit> limit = limitAt(policy, path);
    if (!limit || !applies(limit->per)) continue;
    const auto same = std::ranges::find_if(
        limits, [&](const PlacedLimit& other) { return other.limit.name == limit->name; });
    (same == limits.end() ? limits.emplace_back() : *same) = PlacedLimit{path, *limit};
  }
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

std::optional<Limit> limitAt(const Tree& policy, const Path& path) {
  // The smallest policy that puts this limit in force, so that the validator supplies its defaults.
  const bool isPlan = path.front() == "plans";
  const std::string tenant = path.front() == "tenants" ? path[1] : "any";
  const Tree alone =
      mergePatch(patchAt(path, tableAt(policy, path)),
                 patchAt({"tenants", tenant}, isPlan ? Tree{{"plan", path[1]}} : Tree()));
  try {
    const Policy resolved = resolvePolicy(alone);
    if (!resolved.limits.empty()) return resolved.limits.front();
    const Tenant& holder = resolved.tenants.at(tenant);
    return holder.users.empty() ? holder.limits.front()
                                : holder.users.begin()->second.limits.front();
  } catch (const Invalid&) {
    return std::nullopt;
  }
}

std::vector<PlacedLimit> limitsOf(const Tree& policy, const Section& section) {
  std::vector<PlacedLimit> limits;
  const auto inheritThrough = [&](const Path& owner, bool (*applies)(Per)) {
    const std::string plan = planOf(tableAt(policy, owner));
    if (!plan.empty()) overlayLimits(limits, policy, {"plans", plan}, applies);
    overlayLimits(limits, policy, owner, applies);
  };
  if (section.kind == Section::Kind::Tenant) {
    const auto applies = [](Per per) { return per != Per::Global; };
    overlayLimits(limits, policy, {}, applies);
    inheritThrough(section.path, applies);
  } else if (section.kind == Section::Kind::User) {
    const auto applies = [](Per per) { return per == Per::User; };
    overlayLimits(limits, policy, {}, applies);
    inheritThrough({"tenants", section.path[1]}, applies);
    inheritThrough(section.path, applies);
  } else {
    overlayLimits(limits, policy, section.path, [](Per) { return true; });
  }
  return limits;
}

std::int64_t tenantsOn(const Tree& policy, std::string_view plan) {
  return std::ranges::count_if(tableAt(policy, {"tenants"}), [&](const auto& tenant) {
    return tenant.value().is_object() && planOf(tenant.value().get_object()) == plan;
  });
}

}  // namespace sluice::ui
