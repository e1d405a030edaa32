#include "control/control.hpp"

#include <fmt/format.h>

#include "base/utf8.hpp"
#include "control/key_rules.hpp"
#include "json/text.hpp"
#include "policy/config.hpp"
#include "policy/keys.hpp"

namespace sluice::control {
namespace {

constexpr std::size_t kMaxSeenFiles = 100;
constexpr std::size_t kMaxActorBytes = 200;
constexpr std::size_t kMaxNoteBytes = 2000;

/// Each lost round is another gateway's commit, so only a storm of edits gets this far.
constexpr int kMaxCommitRounds = 100;

std::string digestOf(const Tree& file) {
  return sha256Hex(toJsonText(file));
}

CurrentPtr currentOf(const State& state, Policy policy) {
  policy.revokedKeys = formerKeys(state.keys);
  return std::make_shared<const Current>(
      Current{state.revision, state.policy, std::make_shared<const Policy>(std::move(policy))});
}

void rememberFile(State& state, const Tree& file) {
  std::string digest = digestOf(file);
  state.file = file;
  std::erase(state.seenFiles, digest);
  if (state.seenFiles.size() == kMaxSeenFiles) state.seenFiles.erase(state.seenFiles.begin());
  state.seenFiles.push_back(std::move(digest));
}

}  // namespace

/// A change that is ready to store, if the result is Done.
struct Control::Step {
  Result result;
  State state;
  Revision revision;
  CurrentPtr outcome;
};

Control::Control(Store& store) : store_(store), current_(currentOf(state_, {})) {
  catchUp();
}

Result Control::execute(const Command& command, Time now) {
  return commit([&] { return propose(command); }, command.actor, now);
}

Control::Trial Control::dryRun(const Command& command) {
  Step step = prepare([&] { return propose(command); });
  step.result.key.clear();
  return {std::move(step.result), std::move(step.outcome)};
}

Result Control::mergeFile(const Tree& file, std::string_view name, Time now) {
  const std::string digest = digestOf(file);
  const auto proposeMerge = [&]() -> Proposal {
    if (state_.revision == 0) return proposeFile(file, name, state_);
    const auto& seen = state_.seenFiles;
    const std::string latest = seen.empty() ? "" : seen.back();
    if (digest == latest || diff(state_.file, file).empty()) return {.tree = state_.policy};
    // Going back to an earlier file is an edit only for a gateway that had the latest one.
    if (store_.shared() && ownFile_ != latest && std::ranges::count(seen, digest) > 0) {
      return {.tree = state_.policy,
              .notices = {fmt::format("{} is older than the file that the fleet merged last, so "
                                      "this gateway follows the store",
                                      name)}};
    }
    return proposeFile(file, name, state_);
  };
  Result result = commit(proposeMerge, "config file", now);
  if (result.ok()) ownFile_ = digest;
  return result;
}

bool Control::catchUp() {
  std::optional<State> newer = store_.loadIfNewer(state_.revision);
  if (!newer) return false;
  CurrentPtr current;
  try {
    current = currentOf(*newer, resolvePolicy(newer->policy));
  } catch (const Invalid& invalid) {
    throw Error(fmt::format("this release of Sluice cannot use the stored policy, revision {}:\n{}",
                            newer->revision, invalid.what()));
  }
  adopt(std::move(*newer), std::move(current));
  return true;
}

std::vector<Revision> Control::revisions(std::size_t limit, std::int64_t upTo) {
  return store_.revisions(upTo, limit);
}

Proposal Control::propose(const Command& command) {
  if (command.ifMatch && *command.ifMatch != state_.revision) {
    throw Declined(Status::Stale,
                   fmt::format("the policy is at revision {}, and this change was made on {}",
                               state_.revision, *command.ifMatch));
  }
  Proposal proposal = std::visit(
      [this]<class Action>(const Action& action) {
        if constexpr (std::same_as<Action, Undo>) {
          return control::propose(action, state_, store_);
        } else {
          return control::propose(action, state_);
        }
      },
      command.action);
  if (!command.note.empty()) proposal.note = command.note;
  return proposal;
}

Control::Step Control::prepare(const std::function<Proposal()>& propose) const {
  Step step{.result = {.revision = state_.revision}};
  Result& result = step.result;
  try {
    Proposal proposal = propose();
    if (!proposal.tree.contains("version")) proposal.tree["version"] = 1;
    Policy policy = resolvePolicy(proposal.tree);
    KeyHistory keys = applyKeyRules(proposal, policy, state_, *current_->policy);
    step.revision = {.number = state_.revision + 1,
                     .note = printable(proposal.note.substr(0, kMaxNoteBytes)),
                     .patch = diff(state_.policy, proposal.tree),
                     .inverse = diff(proposal.tree, state_.policy),
                     .undoes = proposal.undoes};
    result.notices = std::move(proposal.notices);

    // A changed file is recorded even if its changes were in force, as the base of the next merge.
    if (step.revision.patch.empty() && proposal.file == nullptr) {
      if (proposal.undoes != 0 && !result.notices.empty()) {
        throw Declined(Status::Conflict, std::exchange(result.notices, {}).front());
      }
      result.status = Status::Unchanged;
      step.outcome = current_;
      return step;
    }
    step.state = {step.revision.number, std::move(proposal.tree), state_.file, state_.seenFiles,
                  std::move(keys)};
    if (proposal.file != nullptr) rememberFile(step.state, *proposal.file);
    step.outcome = currentOf(step.state, std::move(policy));
    result.key = std::move(proposal.key);
  } catch (const Invalid& invalid) {
    result = {Status::Invalid, state_.revision, invalid.what(), invalid.problems()};
  } catch (const Declined& declined) {
    result = {declined.status, state_.revision, declined.what()};
  } catch (const Error& error) {
    result = {Status::NotStored, state_.revision, error.what()};
  }
  return step;
}

Result Control::commit(const std::function<Proposal()>& propose, std::string_view actor, Time now) {
  for (int round = 0; round < kMaxCommitRounds; ++round) {
    Step step;
    try {
      catchUp();
      step = prepare(propose);
      if (step.result.status != Status::Done) return std::move(step.result);
      step.revision.time = now;
      step.revision.actor = printable(actor.substr(0, kMaxActorBytes));
      if (!store_.commit(state_.revision, step.state, {&step.revision, 1})) continue;
    } catch (const Error& error) {
      return {Status::NotStored, state_.revision,
              fmt::format("the change was not stored: {}", error.what())};
    }
    adopt(std::move(step.state), std::move(step.outcome));
    step.result.revision = state_.revision;
    return std::move(step.result);
  }
  return {Status::NotStored, state_.revision, "other edits kept coming first; try again"};
}

void Control::adopt(State state, CurrentPtr current) {
  state_ = std::move(state);
  current_ = std::move(current);
  if (onChange) onChange(current_);
}

}  // namespace sluice::control
