#include "policy/problem.hpp"

#include <fmt/format.h>

#include "base/chars.hpp"

namespace sluice {
namespace {

std::string listProblems(const std::vector<Problem>& problems, std::string_view file) {
  std::string text;
  for (const Problem& problem : problems) {
    if (!text.empty()) text += '\n';
    if (problem.line > 0) {
      text += fmt::format("{}:{}: ", file, problem.line);
    } else if (!file.empty()) {
      text += fmt::format("{}: ", file);
    }
    if (!problem.path.empty()) text += formatPath(problem.path) + ": ";
    text += problem.message;
  }
  return text;
}

}  // namespace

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

Invalid::Invalid(std::vector<Problem> problems, std::string_view file)
    : Error(listProblems(problems, file)), problems_(std::move(problems)) {}

}  // namespace sluice
