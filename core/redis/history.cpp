#include "redis/history.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/hash.hpp"
#include "control/key_rules.hpp"
#include "policy/config.hpp"
#include "policy/rebase.hpp"

namespace sluice::redis {

std::string digestOf(const control::Revision& revision) {
  return fmt::format("{:x}", stableHash(fmt::format("{} {} {} {}", revision.number,
                                                    revision.time.time_since_epoch().count(),
                                                    revision.actor, revision.note)));
}

std::span<const control::Revision> History::after(std::int64_t number) const {
  return {std::ranges::upper_bound(revisions, number, {}, &control::Revision::number),
          revisions.end()};
}

std::string History::digestOf(std::int64_t number) const {
  const auto from = after(number - 1);
  return from.empty() || from.front().number != number ? "" : redis::digestOf(from.front());
}

void History::absorb(const History& other, std::int64_t fork, bool evenIfEmpty, Time now) {
  // A first revision is a whole config file rather than an edit, and files have their own rules.
  Tree unedited = other.state.policy;
  const auto edits = other.after(std::max<std::int64_t>(fork, 1));
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
    unedited = mergePatch(unedited, edit->inverse);
  }

  const Policy before = resolvePolicy(state.policy);
  control::Proposal proposal{.tree = rebase(unedited, other.state.policy, state.policy).tree,
                             .note = "took in edits that were made apart from this history"};
  Policy policy;
  try {
    policy = resolvePolicy(proposal.tree);
  } catch (const Invalid&) {
    proposal = {.tree = state.policy,
                .note = "left out edits made apart from this history, which do not fit it"};
    policy = before;
    evenIfEmpty = true;
  }

  control::State next = state;
  const control::KeyHistory& theirs = other.state.keys;
  next.keys.revoked.insert(theirs.revoked.begin(), theirs.revoked.end());
  std::ranges::set_difference(theirs.madeLive, next.keys.revoked,
                              std::inserter(next.keys.madeLive, next.keys.madeLive.end()));
  next.keys = applyKeyRules(proposal, policy, next, before);
  Tree patch = diff(state.policy, proposal.tree);
  if (patch.empty() && next.keys == state.keys && !evenIfEmpty) return;

  revisions.push_back({.number = ++next.revision,
                       .time = now,
                       .actor = "fleet",
                       .note = proposal.note,
                       .patch = std::move(patch),
                       .inverse = diff(proposal.tree, state.policy)});
  next.policy = std::move(proposal.tree);
  state = std::move(next);
}

std::int64_t forkOf(const History& a, const History& b) {
  std::int64_t number = std::min(a.state.revision, b.state.revision);
  while (number > 0 && a.digestOf(number) != b.digestOf(number)) --number;
  return number;
}

}  // namespace sluice::redis
