#include "redis/policy_store.hpp"

#include <limits>

#include "json/described.hpp"

namespace sluice::embedded {
std::string_view policyLua();
}

namespace sluice::redis {
namespace {

constexpr Duration kPolicyPatience = 2s;

/// Each lost round is another replica's write.
constexpr int kMaxRounds = 20;

}  // namespace

PolicyStore::PolicyStore(BlockingClient& client, control::Store& saved, bool isMember)
    : client_(client),
      saved_(saved),
      isMember_(isMember),
      key_(client.target().key("policy")),
      own_{saved.loadIfNewer(0).value_or(control::State())},
      savedRevision_(own_.state.revision) {
  own_.revisions = saved.revisions(savedRevision_, std::numeric_limits<std::size_t>::max());
  std::ranges::reverse(own_.revisions);
}

Reply PolicyStore::run(Words arguments) {
  static const Script script(embedded::policyLua());
  return client_.run({&script, key_, std::move(arguments)}, kPolicyPatience);
}

void PolicyStore::synchronise() {
  save();
  for (int round = 0; round < kMaxRounds; ++round) {
    if (!tryToSynchronise()) continue;
    isMember_ = true;
    return;
  }
  throw Error("other replicas kept changing the policy in the store; try again");
}

bool PolicyStore::tryToSynchronise() {
  const std::int64_t own = own_.state.revision;
  const Reply head = run({"head", std::to_string(own)});
  const std::int64_t stored = head.items.at(0).integer;
  const std::string& digest = head.items.at(1).text;
  if (digest != own_.digestOf(std::min(own, stored))) return reconcile();
  if (stored < own) return write(stored, digest, own_.state, own_.after(stored));
  if (stored > own) {
    const History newer = read(own);
    if (newer.state.revision <= own) return false;
    adopt(newer.state, newer.revisions);
  }
  return true;
}

/// The histories have parted: the store lost revisions and took others, or this gateway ran alone.
/// The longer one goes on, and the other's edits become one more revision of it.
bool PolicyStore::reconcile() {
  const History stored = read(0);
  const std::int64_t latest = stored.state.revision;
  const bool ownLeads = isMember_ && own_.state.revision > latest;
  const std::int64_t fork = forkOf(own_, stored);
  History joined = ownLeads ? own_ : stored;
  // Replicas take up only higher numbers, so a tie needs a revision even if nothing changes.
  const bool isTie = isMember_ && own_.state.revision == latest;
  joined.absorb(ownLeads ? stored : own_, fork, isTie, realNow());

  const auto unstored = joined.after(ownLeads ? fork : latest);
  if (!unstored.empty() && !write(latest, stored.digestOf(latest), joined.state, unstored)) {
    return false;
  }
  if (!joined.after(fork).empty()) adopt(joined.state, joined.after(fork));
  return true;
}

History PolicyStore::read(std::int64_t after) {
  const Reply reply = run({"read", std::to_string(after)});
  if (reply.items.empty() || reply.items[0].text.empty()) return {};
  History history{control::decodeState(reply.items[0].text)};
  for (const Reply& record : std::span(reply.items).subspan(1)) {
    history.revisions.push_back(fromJson<control::Revision>(record.text));
  }
  return history;
}

bool PolicyStore::write(std::int64_t expected, const std::string& expectedDigest,
                        const control::State& state, std::span<const control::Revision> revisions) {
  std::vector<std::string> texts{"commit", std::to_string(expected), expectedDigest, encode(state)};
  for (const control::Revision& revision : revisions) {
    texts.insert(texts.end(),
                 {std::to_string(revision.number), digestOf(revision), toJson(revision)});
  }
  return run(Words(texts.begin(), texts.end())).integer == 1;
}

void PolicyStore::adopt(const control::State& state, std::span<const control::Revision> revisions) {
  const std::int64_t kept = revisions.empty() ? state.revision : revisions.front().number - 1;
  own_.revisions.resize(own_.revisions.size() - own_.after(kept).size());
  own_.revisions.insert(own_.revisions.end(), revisions.begin(), revisions.end());
  own_.state = state;
  unsavedAfter_ = std::min(kept, unsavedAfter_.value_or(kept));
  save();
}

/// A full disk must not keep a revoked key alive. Storage shows the fault, and this tries again.
void PolicyStore::save() {
  if (!unsavedAfter_) return;
  try {
    saved_.commit(savedRevision_, own_.state, own_.after(*unsavedAfter_));
  } catch (const Error&) {
    return;
  }
  savedRevision_ = own_.state.revision;
  unsavedAfter_.reset();
}

std::optional<control::State> PolicyStore::loadIfNewer(std::int64_t known) {
  try {
    if (own_.state.revision <= known) synchronise();
  } catch (const StoreError&) {
    return std::nullopt;
  }
  return own_.state.revision > known ? std::optional(own_.state) : std::nullopt;
}

bool PolicyStore::commit(std::int64_t expected, const control::State& state,
                         std::span<const control::Revision> revisions) {
  if (expected != own_.state.revision) return false;
  if (!write(expected, own_.digestOf(expected), state, revisions)) return false;
  adopt(state, revisions);
  return true;
}

std::vector<control::Revision> PolicyStore::revisions(std::int64_t upTo, std::size_t limit) {
  const auto newest = own_.revisions.rbegin() + std::ssize(own_.after(upTo));
  const auto count = std::min(static_cast<std::size_t>(own_.revisions.rend() - newest), limit);
  return {newest, newest + static_cast<std::ptrdiff_t>(count)};
}

}  // namespace sluice::redis
