#include "policy/tree.hpp"

#include "policy/tree_walk.hpp"

namespace sluice {

using namespace tree_walk;

const boost::json::value* valueAt(const Tree& tree, const Path& path) {
  const Value* value = nullptr;
  for (const std::string& key : path) {
    value = (value == nullptr ? tree : tableOrEmpty(value)).if_contains(key);
    if (value == nullptr) break;
  }
  return value;
}

const Tree& tableAt(const Tree& tree, const Path& path) {
  return path.empty() ? tree : tableOrEmpty(valueAt(tree, path));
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

}  // namespace sluice
