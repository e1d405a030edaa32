#include "ui/models/tenant_table.hpp"

#include "ui/models/cells.hpp"
#include "ui/models/series.hpp"
#include "ui/models/words.hpp"

namespace sluice::ui {
namespace {

using telemetry::TenantRow;
using telemetry::TenantState;

Cell demandCell(const TenantRow& row) {
  std::vector<float> values(row.demand.begin(), row.demand.end());
  if (values.empty()) values.resize(2);
  const QString rate = compactText(row.activity.offeredRate) + "/s";
  return {.text = rate,
          .picture = Spark{movingAverage(values, 3), toneOf(row.state)},
          .number = -row.activity.offeredRate,
          .tip = "Requests over the last minute; now " + rate};
}

Cell inFlightCell(const TenantRow& row) {
  Text text = countText(row.activity.inFlight);
  if (row.slots && row.slots->unit == Unit::Concurrency && row.slots->per == Per::Tenant) {
    text += muted(" / " + countText(row.slots->size));
  }
  return {.text = text, .number = -static_cast<double>(row.activity.inFlight), .isLink = true};
}

Cell queueCell(const telemetry::Activity& activity) {
  return {.text = toned(activity.queued > 0 ? Tone::Text : Tone::Muted, countText(activity.queued)),
          .number = -static_cast<double>(activity.queued),
          .tip = "Wait, p95: " + durationText(activity.waitP95),
          .isLink = true};
}

Cell refusedCell(const TenantRow& row) {
  const telemetry::Counters& minute = row.activity.lastMinute;
  const QString share = percentText(minute.refusedShare());
  return {
      .text = row.state == TenantState::Throttled ? strong(share, Tone::No)
              : minute.refused > 0                ? Text(share)
                                                  : muted(share),
      .number = -minute.refusedShare().value_or(-1),
      .tip = QString("In the last minute\nRefused here: %1\nUpstream 429s: %2\nUpstream errors: %3")
                 .arg(countText(minute.refused), countText(minute.upstream429s),
                      countText(minute.upstreamErrors)),
      .isLink = true};
}

/// By the last minute, since a state can come and go from one second to the next.
int rankOf(const TenantRow* row) {
  if (row->state == TenantState::Suspended) return 2;
  const double refused = row->activity.lastMinute.refusedShare().value_or(0);
  if (refused >= 0.01) return refused >= 0.1 ? 0 : 1;
  if (row->activity.waitP95 >= 1s) return 3;
  return row->state == TenantState::Idle ? 5 : 4;
}

}  // namespace

std::vector<Column> tenantColumns() {
  return {{"Tenant", 112, 3},
          {"State", 104, 1},
          {"Demand", 84, 2, Qt::AlignLeft, 2},
          {"Requests left", 118, 3, Qt::AlignLeft, 1},
          {"Tokens left", 118, 3},
          {"In flight", 92, 1, Qt::AlignRight},
          {"Queue", 60, 1, Qt::AlignRight},
          {"429", 54, 1, Qt::AlignRight},
          {"Limited by", 100, 2}};
}

Cell tenantCell(const TenantRow& row, TenantColumn column) {
  switch (column) {
    case TenantColumn::Name: return {strong(qs(row.name)) + note(row.boosted ? "  boosted" : "")};
    case TenantColumn::State: return stateCell(row.state);
    case TenantColumn::Demand: return demandCell(row);
    case TenantColumn::Requests: return levelCell(row.requests);
    case TenantColumn::Tokens: return levelCell(row.tokens);
    case TenantColumn::InFlight: return inFlightCell(row);
    case TenantColumn::Queue: return queueCell(row.activity);
    case TenantColumn::Refused: return refusedCell(row);
    case TenantColumn::LimitedBy: break;
  }
  return {.text = qs(row.limitedBy), .isLink = !row.limitedBy.empty()};
}

std::vector<const TenantRow*> tenantsMatching(const telemetry::Snapshot& snapshot,
                                              const QString& filter) {
  const QString sought = filter.trimmed();
  const auto holds = [&](const QString& text) {
    return text.contains(sought, Qt::CaseInsensitive);
  };
  std::vector<const TenantRow*> rows;
  for (const TenantRow& row : snapshot.tenants) {
    if (sought.isEmpty() || holds(qs(row.name)) || holds(qs(row.plan)) ||
        holds(stateText(row.state)) || holds(qs(row.limitedBy))) {
      rows.push_back(&row);
    }
  }
  std::ranges::stable_sort(rows, {}, rankOf);
  return rows;
}

}  // namespace sluice::ui
