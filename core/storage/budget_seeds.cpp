#include "storage/budget_seeds.hpp"

#include <algorithm>
#include <span>

#include "base/wildcard.hpp"

namespace sluice::storage {
namespace {

bool historyCovers(const Limit& limit) {
  const auto all = [](const std::string& pattern) { return pattern.empty() || pattern == "*"; };
  const Filter& filter = limit.filter;
  return limit.quota.algorithm == Algorithm::Calendar &&
         (limit.quota.period == kMonth || limit.quota.period % 1h == 0s) &&
         !hasManySubjects(limit.per) && all(filter.endpoint) && all(filter.upstream) &&
         all(filter.priority);
}

std::int64_t amountIn(const telemetry::UsageRow& row, const Limit& limit) {
  const std::int64_t input = row.inputTokens - (limit.cachedIsFree ? row.cachedTokens : 0);
  switch (limit.unit) {
    case Unit::Requests: return row.requests;
    case Unit::Tokens: return input + row.outputTokens;
    case Unit::InputTokens: return input;
    case Unit::OutputTokens: return row.outputTokens;
    case Unit::Usd: return row.nanoUsd;
    case Unit::Concurrency:
    case Unit::TokensInFlight: break;
  }
  return 0;
}

}  // namespace

std::int64_t BudgetSeeds::usedSoFar(const BookName& name, const Limit& limit) {
  if (!historyCovers(limit)) return 0;
  std::span rows = rowsOf(limit.quota.period);
  if (limit.per == Per::Tenant) {
    rows = std::ranges::equal_range(rows, name.tenant, {}, &telemetry::UsageRow::tenant);
  }
  std::int64_t used = 0;
  for (const telemetry::UsageRow& row : rows) {
    if (limit.filter.model.empty() || matchesWildcard(limit.filter.model, row.model)) {
      used = std::min(used + amountIn(row, limit), kMaxAmount);
    }
  }
  return used;
}

const std::vector<telemetry::UsageRow>& BudgetSeeds::rowsOf(Duration period) {
  const auto [entry, isNew] = rows_.try_emplace(period);
  if (isNew) {
    const Grain grain = period == kMonth ? Grain::Month : period == 24h ? Grain::Day : Grain::Hour;
    const Time from = grain == Grain::Hour ? now_ - now_.time_since_epoch() % period : now_;
    entry->second = history_.read({.by = grain, .from = from, .to = now_ + 1us, .perModel = true});
    std::ranges::sort(entry->second, {}, &telemetry::UsageRow::tenant);
  }
  return entry->second;
}

}  // namespace sluice::storage
