#pragma once

// The Engine at an instant, for snapshots. Pointers lead into `EngineStatus::policy`.

#include <vector>

#include "limits/ledger.hpp"
#include "policy/policy.hpp"

namespace sluice {

struct LimitStatus {
  const Limit* limit = nullptr;
  Quota quota;                ///< in force: the limit's own, boosted or adapted
  BookLevel level;            ///< of the emptiest subject
  std::int64_t reserved = 0;  ///< of that subject's, by requests that have not settled
  std::int64_t waiting = 0;   ///< queued requests that need this limit
};

struct LaneStatus {
  std::int64_t queued = 0;
  Duration oldestWait{};
  double entitledShare = 0;  ///< of what is scarce, given who is waiting now; 0 with none queued
};

struct TenantStatus {
  const Tenant* tenant = nullptr;
  std::int64_t inFlight = 0;
  PerPriority<LaneStatus> lanes;
  std::vector<LimitStatus> limits;  ///< in the order of `tenant->limits`
};

/// An upstream that asked for a pause.
struct HoldStatus {
  std::string upstream;
  std::string model;
  Time until{};
};

struct EngineStatus {
  PolicyPtr policy;
  std::int64_t inFlight = 0;
  PerPriority<LaneStatus> lanes;
  std::vector<LimitStatus> limits;    ///< in the order of `policy->limits`
  std::vector<TenantStatus> tenants;  ///< by name
  std::vector<HoldStatus> holds;
};

}  // namespace sluice
