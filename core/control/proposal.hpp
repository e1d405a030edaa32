#pragma once

// What each command would make of the policy, before that is validated and stored.

#include "control/command.hpp"
#include "control/store.hpp"

namespace sluice::control {

/// Thrown by a proposal that cannot be made.
class Declined : public Error {
public:
  Declined(Status why, const std::string& message) : Error(message), status(why) {}

  Status status;
};

struct Proposal {
  Tree tree;
  std::string note;
  std::vector<std::string> notices;
  std::int64_t undoes = 0;
  std::string key;             ///< a new secret
  bool addsLiveKeys = false;   ///< new keys in `tree` come from an edit, not from a file
  bool keepsLiveKeys = false;  ///< those that are missing from `tree` are put back
  const Tree* file = nullptr;  ///< the config file that it merges
};

Proposal propose(const Patch& action, const State& state);
Proposal propose(const Replace& action, const State& state);
Proposal propose(const MakeKey& action, const State& state);
Proposal propose(const RevokeKey& action, const State& state);
Proposal propose(const Undo& action, const State& state, Store& store);
Proposal proposeFile(const Tree& file, std::string_view name, const State& state);

}  // namespace sluice::control
