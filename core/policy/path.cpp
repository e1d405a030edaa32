#include "policy/path.hpp"

#include "base/chars.hpp"

namespace sluice {

std::string formatPath(const Path& path) {
  std::string text;
  for (const std::string& key : path) {
    if (!text.empty()) text += '.';
    text += chars::spellKey(key);
  }
  return text;
}

Path pathOf(const Limit& limit, std::string_view tenant) {
  const std::string& owner = limit.origin.name;
  switch (limit.origin.kind) {
    case Origin::Kind::Plan: return {"plans", owner, "limits", limit.name};
    case Origin::Kind::Tenant: return {"tenants", owner, "limits", limit.name};
    case Origin::Kind::User:
      return {"tenants", std::string(tenant), "users", owner, "limits", limit.name};
    case Origin::Kind::Global: break;
  }
  return {"limits", limit.name};
}

Path below(Path path, const Path& more) {
  path.insert(path.end(), more.begin(), more.end());
  return path;
}

}  // namespace sluice
