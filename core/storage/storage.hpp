#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "admission/engine.hpp"
#include "control/store.hpp"
#include "storage/usage_query.hpp"
#include "telemetry/usage.hpp"

namespace sluice::storage {

/// All that a gateway keeps: policy revisions, balances and usage history. Its calls block on the
/// disk, so it belongs to the thread that Control runs on.
class Storage {
public:
  /// In memory, for demos and scenarios.
  Storage();

  /// Makes the state directory if need be, and holds it. Throws an Error if another process has it,
  /// or if a newer release wrote it.
  explicit Storage(const std::filesystem::path& directory);

  ~Storage();

  control::Store& policyStore();

  /// The one in the directory's `admin-token`, made at the first call. Throws an Error.
  std::string adminToken();

  /// Adds usage and replaces balances, durably. Call it twice a second with what is new, and once
  /// more at the end. What cannot be written is kept for the next call, and shows in `fault`.
  void save(std::span<const telemetry::UsageRow> usage, std::span<const BookBalances> balances,
            Time now);

  /// What to give Engine::restore at start, and after each change of policy: the saved balances of
  /// the books that come into use, and for a new budget the period's recorded usage. `save` the
  /// latest usage first. Throws an Error.
  std::vector<BookBalances> openingBalances(const Policy& policy, Time now);

  /// By time, then tenant, then model. Throws an Error.
  std::vector<telemetry::UsageRow> usage(const UsageQuery& query);

  /// Why the last write failed, or empty if it did not.
  const std::string& fault() const;

private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace sluice::storage
