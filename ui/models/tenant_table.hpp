#pragma once

#include "telemetry/snapshot.hpp"
#include "ui/widgets/table_model.hpp"

namespace sluice::ui {

enum class TenantColumn {
  Name,
  State,
  Demand,
  Requests,
  Tokens,
  InFlight,
  Queue,
  Refused,
  LimitedBy
};

std::vector<Column> tenantColumns();
Cell tenantCell(const telemetry::TenantRow& row, TenantColumn column);

/// Those whose name, plan, state or limit holds `filter`: the worst off first, then by name.
std::vector<const telemetry::TenantRow*> tenantsMatching(const telemetry::Snapshot& snapshot,
                                                         const QString& filter);

}  // namespace sluice::ui
