#pragma once

// What the console, the admin API and the command line can ask, and the answer.

#include <optional>
#include <variant>

#include <boost/describe/class.hpp>

#include "policy/problem.hpp"
#include "policy/tree.hpp"

namespace sluice::control {

/// Applies an RFC 7396 merge patch.
struct Patch {
  Tree patch;
};

/// Replaces the whole policy. With `keepLiveKeys`, as `policy apply` does, keys that were made on
/// the running gateway stay.
struct Replace {
  Tree policy;
  bool keepLiveKeys = false;
};

/// Takes one revision back and keeps later, unrelated edits.
struct Undo {
  std::int64_t revision = 0;  ///< 0: the latest that is neither an undo nor undone
};

struct MakeKey {
  std::string tenant;
  std::string name;
  std::optional<Priority> priority;
};

struct RevokeKey {
  std::string tenant;
  std::string name;
};

struct Command {
  std::variant<Patch, Replace, Undo, MakeKey, RevokeKey> action;
  std::string actor;
  std::string note;                     ///< left empty, undos and key commands get their own
  std::optional<std::int64_t> ifMatch;  ///< the revision that the sender last saw

  /// As against an undo, or a change of keys, which no undo takes back in full.
  bool isEdit() const {
    return std::holds_alternative<Patch>(action) || std::holds_alternative<Replace>(action);
  }
};

enum class Status : std::uint8_t {
  Done,       ///< stored, and in force
  Unchanged,  ///< it was so already; no revision was made
  Stale,      ///< `ifMatch` is not the current revision
  Conflict,   ///< a later edit is in the way of an undo, or a key's name is taken
  Invalid,
  NotFound,
  NotStored,  ///< the disk or the shared store refused it, and nothing has changed
};
constexpr std::array<std::string_view, 7> namesOf(Status) {
  return {"done", "unchanged", "stale", "conflict", "invalid", "not_found", "not_stored"};
}

constexpr unsigned httpStatusOf(Status status) {
  constexpr std::array<unsigned, kCountOf<Status>> codes = {200, 200, 412, 409, 422, 404, 503};
  return codes[indexOf(status)];
}

struct Result {
  Status status = Status::Done;
  std::int64_t revision = 0;         ///< the current one, whatever the status
  std::string message;               ///< the cause, unless it is `ok`
  std::vector<Problem> problems;     ///< of an invalid policy
  std::vector<std::string> notices;  ///< what was done otherwise than asked, for the sender to see
  std::string key;                   ///< from MakeKey: this is its only copy

  bool ok() const { return status == Status::Done || status == Status::Unchanged; }
};
BOOST_DESCRIBE_STRUCT(Result, (), (status, revision, message, problems, notices, key))

}  // namespace sluice::control
