#include "policy/policy.hpp"

#include "base/text.hpp"

namespace sluice {

const Model& Policy::model(std::string_view name) const {
  for (const Model& candidate : models) {
    if (matchesWildcard(candidate.pattern, name)) return candidate;
  }
  static const Model defaults;
  return defaults;
}

}  // namespace sluice
