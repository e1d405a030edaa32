#pragma once

#include <functional>
#include <limits>
#include <memory>

#include "control/command.hpp"
#include "control/store.hpp"
#include "policy/policy.hpp"

namespace sluice::control {

struct Proposal;

/// The policy at one revision. It is immutable, so any thread may hold it.
struct Current {
  std::int64_t revision = 0;
  Tree tree;
  PolicyPtr policy;
};
using CurrentPtr = std::shared_ptr<const Current>;

/// Owns the policy's history. Its calls block on the store, so they belong to one thread that
/// carries no traffic. At start: construct it, call `mergeFile`, and give `current()` to the
/// Engine.
class Control {
public:
  /// Starts from what the store holds. Throws an Error if that cannot be read.
  explicit Control(Store& store);

  /// Called after each change, once it is stored and before its command returns.
  std::function<void(const CurrentPtr&)> onChange;

  /// Revision 0, an empty policy, until a first file is merged.
  const CurrentPtr& current() const { return current_; }

  Result execute(const Command& command, Time now);

  /// What a command would make of the policy, for previews. Nothing is stored.
  struct Trial {
    Result result;
    CurrentPtr outcome;  ///< null unless the result is ok
  };
  Trial dryRun(const Command& command);

  /// At start and on SIGHUP, with `Config::tree`: applies what has changed in the file since it
  /// was last merged. `name` is for the revision's note.
  Result mergeFile(const Tree& file, std::string_view name, Time now);

  /// Takes up what other gateways have committed; true if there was anything. Throws an Error.
  bool catchUp();

  /// The newest first. Throws an Error.
  std::vector<Revision> revisions(std::size_t limit,
                                  std::int64_t upTo = std::numeric_limits<std::int64_t>::max());

private:
  struct Step;

  Proposal propose(const Command& command);
  Step prepare(const std::function<Proposal()>& propose) const;
  Result commit(const std::function<Proposal()>& propose, std::string_view actor, Time now);
  void adopt(State state, CurrentPtr current);

  Store& store_;
  State state_;
  CurrentPtr current_;
  std::string ownFile_;  ///< the digest of the file that this process brought last
};

}  // namespace sluice::control
