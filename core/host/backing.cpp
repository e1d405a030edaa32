#include "host/backing.hpp"

#include "limits/memory_ledger.hpp"

namespace sluice::host {

Backing::Backing(const Launch& launch) {
  if (!launch.settings.store.url.empty()) throw Error("this build has no shared store");
  storage_ = launch.scenario ? std::make_unique<storage::Storage>()
                             : std::make_unique<storage::Storage>(launch.stateDir);
  ledger_ = std::make_unique<MemoryLedger>();
}

}  // namespace sluice::host
