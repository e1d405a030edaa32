#pragma once

#include "redis/blocking_client.hpp"
#include "redis/history.hpp"

namespace sluice::redis {

/// The policy that a fleet shares. Every replica keeps all of it in its own store too, so any of
/// them can start without Redis, and can give an emptied Redis the policy back.
class PolicyStore final : public control::Store {
public:
  /// Starts from `saved`, and does not call Redis yet. `isMember`: it has been in step with this
  /// store before, so a longer history of its own is the fleet's too.
  PolicyStore(BlockingClient& client, control::Store& saved, bool isMember);

  /// Brings Redis and this replica to one history. Throws an Error.
  void synchronise();

  /// While Redis is away, there is nothing newer than what was last seen.
  std::optional<control::State> loadIfNewer(std::int64_t known) override;
  bool commit(std::int64_t expected, const control::State& state,
              std::span<const control::Revision> revisions) override;
  std::vector<control::Revision> revisions(std::int64_t upTo, std::size_t limit) override;
  bool shared() const override { return true; }

private:
  Reply run(Words arguments);
  bool tryToSynchronise();
  bool reconcile();
  History read(std::int64_t after);
  bool write(std::int64_t expected, const std::string& expectedDigest, const control::State& state,
             std::span<const control::Revision> revisions);
  void adopt(const control::State& state, std::span<const control::Revision> revisions);
  void save();

  BlockingClient& client_;
  control::Store& saved_;
  bool isMember_;
  std::string key_;
  History own_;
  std::int64_t savedRevision_;
  std::optional<std::int64_t> unsavedAfter_;  ///< while `saved_` lacks later revisions
};

}  // namespace sluice::redis
