#include "control/proposal.hpp"

#include <fmt/format.h>

#include "policy/keys.hpp"
#include "policy/rebase.hpp"

namespace sluice::control {
namespace {

std::string listPaths(const std::vector<Path>& paths) {
  constexpr std::size_t most = 5;
  std::string text;
  for (std::size_t i = 0; i < std::min(paths.size(), most); ++i) {
    text += (i > 0 ? ", " : "") + formatPath(paths[i]);
  }
  return paths.size() > most ? fmt::format("{} and {} more", text, paths.size() - most) : text;
}

const Tree& tenantNamed(const State& state, const std::string& name) {
  const auto* tenant = valueAt(state.policy, {"tenants", name});
  if (tenant == nullptr) {
    throw Declined(Status::NotFound, "there is no tenant " + formatPath({name}));
  }
  return tenant->as_object();
}

Revision revisionNumbered(Store& store, std::int64_t number) {
  std::vector<Revision> found = store.revisions(number, 1);
  if (found.empty() || found[0].number != number) {
    throw Declined(Status::NotFound, fmt::format("there is no revision {}", number));
  }
  return std::move(found[0]);
}

/// An undo that was itself undone has given its revision back.
Revision latestUndoable(Store& store, std::int64_t latest) {
  std::set<std::int64_t> undone;
  for (std::int64_t number = latest; number > 1; --number) {
    if (undone.contains(number)) continue;
    Revision revision = revisionNumbered(store, number);
    if (revision.undoes == 0 && !revision.patch.empty()) return revision;
    undone.insert(revision.undoes);
  }
  throw Declined(Status::NotFound, "there is no change left to undo");
}

}  // namespace

Proposal propose(const Patch& action, const State& state) {
  return {.tree = mergePatch(state.policy, action.patch), .addsLiveKeys = true};
}

Proposal propose(const Replace& action, const State& /*state*/) {
  return {.tree = action.policy,
          .addsLiveKeys = !action.keepLiveKeys,
          .keepsLiveKeys = action.keepLiveKeys};
}

Proposal propose(const MakeKey& action, const State& state) {
  const Path path = {"tenants", action.tenant, "keys", action.name};
  if (valueAt(tenantNamed(state, action.tenant), {"keys", action.name}) != nullptr) {
    throw Declined(Status::Conflict,
                   formatPath(path) + " exists already; revoke it, or choose another name");
  }
  std::string secret = makeSecret();
  Tree entry = {{"sha256", sha256Hex(secret)}};
  if (action.priority) entry["priority"] = nameOf(*action.priority);
  return {.tree = mergePatch(state.policy, patchAt(path, std::move(entry))),
          .note = fmt::format("Make key {} for {}", action.name, action.tenant),
          .key = std::move(secret),
          .addsLiveKeys = true};
}

Proposal propose(const RevokeKey& action, const State& state) {
  const Tree& tenant = tenantNamed(state, action.tenant);
  Path path = {"tenants", action.tenant, "keys", action.name};
  if (valueAt(tenant, {"keys", action.name}) == nullptr) {
    throw Declined(Status::NotFound, "there is no key " + formatPath(path));
  }
  std::vector<std::string> notices;
  if (const auto* filed = valueAt(state.file, path);
      filed != nullptr && *filed == *valueAt(state.policy, path)) {
    notices.push_back(formatPath(path) +
                      " is in the config file too; delete it there, since only the stored state "
                      "knows that it is revoked");
  }
  if (tenant.at("keys").as_object().size() == 1) path.pop_back();
  return {.tree = mergePatch(state.policy, patchAt(path, nullptr)),
          .note = fmt::format("Revoke key {} of {}", action.name, action.tenant),
          .notices = std::move(notices)};
}

Proposal propose(const Undo& action, const State& state, Store& store) {
  const Revision revision = action.revision == 0 ? latestUndoable(store, state.revision)
                                                 : revisionNumbered(store, action.revision);
  if (revision.number == 1) {
    throw Declined(Status::Conflict, "revision 1 is the first policy, with nothing before it");
  }
  Rebased undone = rebase(revision.patch, revision.inverse, state.policy);
  if (!undone.conflicts.empty()) {
    throw Declined(Status::Conflict,
                   fmt::format("cannot undo revision {}: a later one changed {}; undo that first, "
                               "or edit the policy",
                               revision.number, listPaths(undone.conflicts)));
  }
  return {.tree = std::move(undone.tree),
          .note = fmt::format("Undo revision {}", revision.number),
          .undoes = revision.number};
}

Proposal proposeFile(const Tree& file, std::string_view name, const State& state) {
  Rebased merged = rebase(state.file, file, state.policy);
  Proposal proposal{
      .tree = std::move(merged.tree),
      .note = fmt::format("{} {}", state.revision == 0 ? "Start from" : "Merge", name),
      .file = &file};
  if (!merged.conflicts.empty()) {
    proposal.notices.push_back(
        fmt::format("{} replaces live changes to {}", name, listPaths(merged.conflicts)));
  }
  return proposal;
}

}  // namespace sluice::control
