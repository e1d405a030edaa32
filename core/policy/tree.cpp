#include "policy/tree.hpp"

#include <fmt/format.h>

#include "policy/export.hpp"

namespace sluice {
namespace {

using Value = boost::json::value;

/// A patch's null reads as absent, so patches can stand in for the trees they came from.
const Value* memberOf(const Tree& tree, std::string_view key) {
  const Value* value = tree.if_contains(key);
  return value != nullptr && !value->is_null() ? value : nullptr;
}

bool isTable(const Value* value) {
  return value != nullptr && value->is_object();
}

const Tree& tableOrEmpty(const Value* value) {
  static const Tree empty;
  return isTable(value) ? value->get_object() : empty;
}

bool sameValue(const Value* a, const Value* b) {
  if (a == nullptr || b == nullptr) return a == b;
  if (a->is_object() && b->is_object()) return diff(a->get_object(), b->get_object()).empty();
  if (a->is_number() && b->is_number()) return a->to_number<double>() == b->to_number<double>();
  return *a == *b;
}

/// Calls `visit` with each key of `first`, then with those that only `second` has.
template <class Visit>
void forEachKey(const Tree& first, const Tree& second, const Visit& visit) {
  for (const auto& member : first) visit(std::string_view(member.key()));
  for (const auto& member : second) {
    if (!first.contains(member.key())) visit(std::string_view(member.key()));
  }
}

/// Whether `path` leads to something that stands or falls as a whole, such as a tenant or a limit,
/// and not to a table that only groups things, such as [tenants] or a tenant's keys.
bool isEntity(const Path& path) {
  if (path.size() == 2) return path[0] != "queue";
  if (path.size() == 3) return path[2] == "boost" || path[2] == "price";
  return path.size() > 3 && path.size() % 2 == 0 && path[path.size() - 2] != "users";
}

void collectChanges(const Tree& before, const Tree& after, Path& path, std::vector<Change>& out) {
  const auto spell = [](const Value* value) {
    return value != nullptr ? std::optional(toInlineToml(*value)) : std::nullopt;
  };
  forEachKey(before, after, [&](std::string_view key) {
    const Value* was = memberOf(before, key);
    const Value* is = memberOf(after, key);
    path.emplace_back(key);
    const Value* only = was != nullptr ? (is != nullptr ? nullptr : was) : is;
    const bool isLimit = path.size() % 2 == 0 && path[path.size() - 2] == "limits";
    if ((isTable(was) && isTable(is)) || (!tableOrEmpty(only).empty() && !isLimit)) {
      collectChanges(tableOrEmpty(was), tableOrEmpty(is), path, out);
    } else if (!sameValue(was, is)) {
      out.push_back({path, spell(was), spell(is)});
    }
    path.pop_back();
  });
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

const boost::json::value* valueAt(const Tree& tree, const Path& path) {
  const Value* value = nullptr;
  for (const std::string& key : path) {
    value = (value == nullptr ? tree : tableOrEmpty(value)).if_contains(key);
    if (value == nullptr) break;
  }
  return value;
}

Tree patchAt(const Path& path, boost::json::value value) {
  for (auto key = path.rbegin(); key != path.rend(); ++key) {
    Tree parent;
    parent.emplace(*key, std::move(value));
    value = std::move(parent);
  }
  return std::move(value.as_object());
}

Tree mergePatch(const Tree& tree, const Tree& patch) {
  Tree result;
  forEachKey(tree, patch, [&](std::string_view key) {
    const Value* old = tree.if_contains(key);
    const Value* change = patch.if_contains(key);
    if (isTable(change)) {
      result.emplace(key, mergePatch(tableOrEmpty(old), change->get_object()));
    } else if (change == nullptr || !change->is_null()) {
      result.emplace(key, change != nullptr ? *change : *old);
    }
  });
  return result;
}

Tree diff(const Tree& from, const Tree& to) {
  Tree patch;
  forEachKey(to, from, [&](std::string_view key) {
    const Value* was = memberOf(from, key);
    const Value* is = memberOf(to, key);
    if (isTable(was) && isTable(is)) {
      Tree inner = diff(was->get_object(), is->get_object());
      if (!inner.empty()) patch.emplace(key, std::move(inner));
    } else if (!sameValue(was, is)) {
      patch.emplace(key, is != nullptr ? *is : Value());
    }
  });
  return patch;
}

std::vector<Change> changesBetween(const Tree& before, const Tree& after) {
  Path path;
  std::vector<Change> changes;
  collectChanges(before, after, path, changes);
  return changes;
}

std::string describe(const Change& change) {
  const std::string where = formatPath(change.path);
  if (!change.before) return fmt::format("+ {} = {}", where, change.after.value_or(""));
  if (!change.after) return fmt::format("- {} = {}", where, *change.before);
  return fmt::format("~ {}: {} -> {}", where, *change.before, *change.after);
}

Rebased rebase(const Tree& from, const Tree& to, const Tree& onto) {
  return Rebaser().run(from, to, onto);
}

}  // namespace sluice
