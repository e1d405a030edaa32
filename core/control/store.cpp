#include "control/store.hpp"

#include <algorithm>

namespace sluice::control {

std::optional<State> MemoryStore::loadIfNewer(std::int64_t known) {
  return state_.revision > known ? std::optional(state_) : std::nullopt;
}

bool MemoryStore::commit(std::int64_t expected, const State& state,
                         std::span<const Revision> revisions) {
  if (state_.revision != expected) return false;
  state_ = state;
  revisions_.insert(revisions_.end(), revisions.begin(), revisions.end());
  return true;
}

std::vector<Revision> MemoryStore::revisions(std::int64_t upTo, std::size_t limit) {
  std::vector<Revision> found;
  auto next = std::ranges::upper_bound(revisions_, upTo, {}, &Revision::number);
  while (next != revisions_.begin() && found.size() < limit) found.push_back(*--next);
  return found;
}

}  // namespace sluice::control
