#pragma once

#include "admin/monitor.hpp"
#include "control/control.hpp"
#include "net/worker.hpp"
#include "storage/storage.hpp"

namespace sluice::host {

/// Carries usage and calendar balances from the Engine to storage, and revisions from storage to
/// the Engine. It lives on the control loop, and waits for the home loop, which never waits for it.
class Keeper {
public:
  /// Gives the Engine its opening balances. `onFault` hears when writing fails, and with an empty
  /// cause when it works again.
  Keeper(net::Loop& loop, net::Worker& home, admin::Monitor& monitor, storage::Storage& storage,
         std::function<void(const std::string&)> onFault);

  /// Saves what is new, and returns the Engine's time.
  Time save();

  /// Returns once traffic is under the new revision.
  void putInForce(const control::Current& current);

  std::vector<telemetry::UsageRow> usage(const storage::UsageQuery& query);

private:
  void saveRegularly();

  net::Loop& loop_;
  net::Worker& home_;
  admin::Monitor& monitor_;
  storage::Storage& storage_;
  std::function<void(const std::string&)> onFault_;
  Time savedUpTo_;
  std::string fault_;
};

}  // namespace sluice::host
