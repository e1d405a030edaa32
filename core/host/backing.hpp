#pragma once

#include "host/fleet.hpp"
#include "storage/storage.hpp"

namespace sluice::host {

/// Where balances and the policy's history live. This is the one place that chooses.
class Backing {
public:
  /// Throws an Error if the state directory or the shared store cannot be had.
  Backing(const Launch& launch, net::Worker& home);

  /// For the home loop.
  Ledger& ledger() { return fleet_ ? fleet_->ledger() : ledger_; }

  /// For the control loop.
  control::Store& policyStore() { return fleet_ ? fleet_->policyStore() : storage_->policyStore(); }
  storage::Storage& storage() { return *storage_; }

  /// Null for a single gateway.
  Fleet* fleet() const { return fleet_.get(); }

private:
  std::unique_ptr<storage::Storage> storage_;
  MemoryLedger ledger_;
  std::unique_ptr<Fleet> fleet_;
};

}  // namespace sluice::host
