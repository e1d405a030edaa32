#include "storage/usage_history.hpp"

namespace sluice::storage {
namespace {

using telemetry::UsageRow;

constexpr Duration kHoursKept = 8 * 24h;
constexpr Duration kDaysKept = 400 * 24h;

constexpr std::int64_t codeOf(Grain grain) {
  return static_cast<std::int64_t>(grain);
}

}  // namespace

Time startOf(Grain grain, Time time) {
  namespace chrono = std::chrono;
  if (grain == Grain::Hour) return chrono::floor<chrono::hours>(time);
  const chrono::sys_days day = chrono::floor<chrono::days>(time);
  if (grain == Grain::Day) return day;
  const chrono::year_month_day date(day);
  return chrono::sys_days(date.year() / date.month() / 1);
}

void UsageHistory::addTo(Sums& sums, const UsageRow& row, Grain grain, bool perModel) {
  const Time start = startOf(grain, row.start);
  const std::string model = perModel ? row.model : "";
  const UsageRow empty{start, row.tenant, model};
  sums.try_emplace({start, row.tenant, model}, empty).first->second += row;
}

void UsageHistory::add(const UsageRow& row) {
  addTo(unwritten_, row, Grain::Hour, true);
}

std::vector<UsageRow> UsageHistory::read(const UsageQuery& query) {
  const Time from = startOf(query.by, query.from.value_or(Time()));
  const Time to = query.to.value_or(kNever);
  Sums sums;
  Rows rows = database_.query(
      "SELECT start, tenant, model, requests, refused, input_tokens, output_tokens, cached_tokens,"
      " nano_usd FROM usage WHERE grain = ? AND start >= ? AND start < ? AND ? IN ('', tenant)",
      codeOf(query.by), from, to, query.tenant);
  while (rows.next()) {
    addTo(sums,
          {rows.time(0), rows.text(1), rows.text(2), rows.integer(3), rows.integer(4),
           rows.integer(5), rows.integer(6), rows.integer(7), rows.integer(8)},
          query.by, query.perModel);
  }
  for (const auto& [key, row] : unwritten_) {
    const Time start = startOf(query.by, row.start);
    if (start >= from && start < to && (query.tenant.empty() || query.tenant == row.tenant)) {
      addTo(sums, row, query.by, query.perModel);
    }
  }

  std::vector<UsageRow> result;
  result.reserve(sums.size());
  for (auto& [key, row] : sums) result.push_back(std::move(row));
  return result;
}

void UsageHistory::write() {
  for (const Grain grain : {Grain::Hour, Grain::Day, Grain::Month}) {
    for (const auto& [key, row] : unwritten_) {
      database_.run(
          "INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT DO UPDATE"
          " SET requests = requests + ?5, refused = refused + ?6, input_tokens = input_tokens + ?7,"
          " output_tokens = output_tokens + ?8, cached_tokens = cached_tokens + ?9,"
          " nano_usd = nano_usd + ?10",
          codeOf(grain), startOf(grain, row.start), row.tenant, row.model, row.requests,
          row.refused, row.inputTokens, row.outputTokens, row.cachedTokens, row.nanoUsd);
    }
  }
}

void UsageHistory::prune(Time now) {
  constexpr std::string_view sql = "DELETE FROM usage WHERE grain = ? AND start < ?";
  database_.run(sql, codeOf(Grain::Hour), now - kHoursKept);
  database_.run(sql, codeOf(Grain::Day), now - kDaysKept);
}

}  // namespace sluice::storage
