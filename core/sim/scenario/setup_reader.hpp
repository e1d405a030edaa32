#pragma once

#include "sim/scenario/scenario.hpp"

namespace sluice::sim {

/// Reads `[mock]` and `[traffic]` into a Setup that still lacks its policy.
Setup readSetup(Table& top);

/// Gives `setup` its policy, and notes each source whose tenant or key is not in it.
void bindPolicy(Setup& setup, PolicyPtr policy, std::vector<Problem>& problems);

/// Replaces `field` if the file has a value for it.
template <class Field, class Value>
void assignIf(Field& field, std::optional<Value> value) {
  if (value) field = std::move(*value);
}

}  // namespace sluice::sim
