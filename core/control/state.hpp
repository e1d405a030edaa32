#pragma once

#include <set>
#include <string>
#include <vector>

#include "policy/tree.hpp"

namespace sluice::control {

using Hashes = std::set<std::string, std::less<>>;

/// What is known of keys beyond the policy itself.
struct KeyHistory {
  Hashes madeLive;  ///< came from an edit, not from a file
  Hashes retired;   ///< left with their tenant, and come back with it
  Hashes revoked;   ///< never come back

  bool operator==(const KeyHistory&) const = default;
};

/// All that a store keeps beside the revisions.
struct State {
  std::int64_t revision = 0;
  Tree policy;
  Tree file;                           ///< the config file's policy as it was last merged
  std::vector<std::string> seenFiles;  ///< digests of the files merged lately, the newest last
  KeyHistory keys;

  bool operator==(const State&) const = default;
};

/// JSON, with a format version.
std::string encode(const State& state);
State decodeState(std::string_view text);  ///< throws an Error

}  // namespace sluice::control
