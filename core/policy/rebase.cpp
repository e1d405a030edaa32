#include "policy/rebase.hpp"

#include "policy/tree_walk.hpp"

namespace sluice {
namespace {

using namespace tree_walk;

/// Whether `path` leads to something that stands or falls as a whole, such as a tenant or a limit,
/// and not to a table that only groups things, such as [tenants] or a tenant's keys.
bool isEntity(const Path& path) {
  if (path.size() == 2) return path[0] != "queue";
  if (path.size() == 3) return path[2] == "boost" || path[2] == "price";
  return path.size() > 3 && path.size() % 2 == 0 && path[path.size() - 2] != "users";
}

class Rebaser {
public:
  Rebased run(const Tree& from, const Tree& to, const Tree& onto) && {
    Tree tree = table(from, to, onto);
    return {std::move(tree), std::move(conflicts_)};
  }

private:
  Tree table(const Tree& from, const Tree& to, const Tree& onto) {
    Tree result;
    const auto visit = [&](std::string_view key) {
      path_.emplace_back(key);
      Value value = member(memberOf(from, key), memberOf(to, key), memberOf(onto, key));
      if (!value.is_null()) result.emplace(key, std::move(value));
      path_.pop_back();
    };
    forEachKey(onto, to, visit);
    return result;
  }

  /// Null stands for absent.
  Value member(const Value* from, const Value* to, const Value* onto) {
    const auto copy = [](const Value* value) { return value != nullptr ? *value : Value(); };
    if (sameValue(from, to)) return copy(onto);
    if (isTable(from) && isTable(to) && isTable(onto)) {
      return table(from->get_object(), to->get_object(), onto->get_object());
    }
    const auto groups = [](const Value* value) { return value == nullptr || value->is_object(); };
    if (!isEntity(path_) && groups(from) && groups(to) && groups(onto)) {
      Tree merged = table(tableOrEmpty(from), tableOrEmpty(to), tableOrEmpty(onto));
      if (merged.empty() && to == nullptr) return nullptr;
      return merged;
    }
    if (!sameValue(from, onto) && !sameValue(to, onto)) {
      conflicts_.push_back(path_);
      // Both sides made it: the fields of a tenant add up, such as its keys, but a limit's do not.
      if (isTable(to) && isTable(onto) && path_.size() == 2 && path_[0] == "tenants") {
        return table({}, to->get_object(), onto->get_object());
      }
    }
    return copy(to);
  }

  Path path_;
  std::vector<Path> conflicts_;
};

}  // namespace

Rebased rebase(const Tree& from, const Tree& to, const Tree& onto) {
  return Rebaser().run(from, to, onto);
}

}  // namespace sluice
