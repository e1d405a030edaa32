#pragma once

// Going through several trees side by side. For this folder's sources alone.

#include "policy/tree.hpp"

namespace sluice::tree_walk {

using Value = boost::json::value;

/// A patch's null reads as absent, so patches can stand in for the trees they came from.
inline const Value* memberOf(const Tree& tree, std::string_view key) {
  const Value* value = tree.if_contains(key);
  return value != nullptr && !value->is_null() ? value : nullptr;
}

inline bool isTable(const Value* value) {
  return value != nullptr && value->is_object();
}

inline const Tree& tableOrEmpty(const Value* value) {
  static const Tree empty;
  return isTable(value) ? value->get_object() : empty;
}

inline bool sameValue(const Value* a, const Value* b) {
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

}  // namespace sluice::tree_walk
