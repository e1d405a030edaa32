#pragma once

// The gateway's usage rows, summed for the History page. Periods are in UTC, as budgets are.

#include "admin/calls.hpp"
#include "ui/widgets/bar_chart.hpp"

namespace sluice::ui {

enum class Measure { Tokens, Spend, Requests };

double measureOf(const telemetry::UsageRow& row, Measure measure);

/// The starts of the last 24 hours, 30 days or 12 months, oldest first, up to the one of `now`.
std::vector<Time> recentPeriods(admin::Grain grain, Time now);
QString periodText(admin::Grain grain, Time start);  ///< 14:00, 4 Jan, Jan 27
QString stretchText(admin::Grain grain);             ///< "24 hours"

/// One row for each tenant, or for each model, the largest in `measure` first.
std::vector<telemetry::UsageRow> totalsBy(std::string telemetry::UsageRow::* name,
                                          const std::vector<telemetry::UsageRow>& rows,
                                          Measure measure);

/// A layer for each of the first few of `totals`, and one for the other tenants together.
std::vector<BarChart::Layer> usageLayers(const std::vector<telemetry::UsageRow>& rows,
                                         const std::vector<telemetry::UsageRow>& totals,
                                         const std::vector<Time>& periods, Measure measure);

}  // namespace sluice::ui
