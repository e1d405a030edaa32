#include "host/backing.hpp"

namespace sluice::host {

Backing::Backing(const Launch& launch, net::Worker& home)
    : storage_(launch.scenario ? std::make_unique<storage::Storage>()
                               : std::make_unique<storage::Storage>(launch.stateDir)) {
  if (launch.settings.store.url.empty()) return;
  fleet_ = std::make_unique<Fleet>(launch, home, storage_->policyStore());
}

}  // namespace sluice::host
