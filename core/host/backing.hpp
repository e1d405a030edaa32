#pragma once

#include "host/launch.hpp"
#include "storage/storage.hpp"

namespace sluice::host {

/// Where balances and the policy's history live. This is the one place that chooses.
class Backing {
public:
  /// Throws an Error if the state directory cannot be had.
  explicit Backing(const Launch& launch);

  /// For the home loop.
  Ledger& ledger() { return *ledger_; }

  /// For the control loop.
  control::Store& policyStore() { return storage_->policyStore(); }
  storage::Storage& storage() { return *storage_; }

private:
  std::unique_ptr<storage::Storage> storage_;
  std::unique_ptr<Ledger> ledger_;
};

}  // namespace sluice::host
