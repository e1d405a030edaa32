#pragma once

#include <atomic>

#include "admin/monitor.hpp"
#include "control/control.hpp"
#include "host/launch.hpp"
#include "net/worker.hpp"
#include "redis/policy_store.hpp"
#include "redis/redis_ledger.hpp"

namespace sluice::host {

/// This gateway as one replica of several: the shared ledger and policy, and the rounds in which it
/// takes up the others' revisions and trades reports with them.
class Fleet {
public:
  /// Throws an Error that names the cause, unless the store is merely away and this state directory
  /// has joined it before.
  Fleet(const Launch& launch, net::Worker& home, control::Store& saved);

  Ledger& ledger() { return ledger_; }
  control::Store& policyStore() { return policy_; }

  /// Begins the rounds, on `controlLoop`. `onStoreBack` is called there after each outage.
  void start(net::Loop& controlLoop, control::Control& control, admin::Monitor& monitor,
             const std::string& address, std::function<void()> onStoreBack);

  /// On the home loop, for a snapshot of this replica's own traffic.
  telemetry::StoreHealth health(const telemetry::Snapshot& own) const;

  /// Once the loops have stopped, and while the Engine is still there.
  void leave();

private:
  void join();
  void remember(std::int64_t replicas);
  void onOutage();
  void followPolicy();
  void tradeReports();
  telemetry::PeerReport makeReport();

  const StoreSettings settings_;
  net::Worker& home_;
  redis::BlockingClient client_;
  std::filesystem::path membershipFile_;
  std::int64_t replicas_;  ///< as the file has it; 0 until this directory has joined
  Time rememberedAt_ = realNow();
  redis::PolicyStore policy_;
  redis::RedisLedger ledger_;

  net::Loop* controlLoop_ = nullptr;
  control::Control* control_ = nullptr;
  admin::Monitor* monitor_ = nullptr;
  std::function<void()> onStoreBack_;
  std::string name_;
  std::string policyFault_;
  std::atomic<bool> isAway_ = false;
};

}  // namespace sluice::host
