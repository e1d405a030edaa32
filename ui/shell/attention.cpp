#include "ui/shell/attention.hpp"

namespace sluice::ui {
namespace {

constexpr Duration kCalmBeforeNews = 5min;

}  // namespace

std::optional<Text> Attention::newsIn(const telemetry::Snapshot& snapshot) {
  std::erase_if(lastSeen_,
                [&](const auto& seen) { return snapshot.at - seen.second > kCalmBeforeNews; });
  std::optional<Text> news;
  for (const telemetry::Hint& hint : snapshot.hints) {
    if (hint.kind == telemetry::Hint::Kind::BudgetNearlySpent &&
        begins("budget " + hint.tenant, snapshot.at)) {
      news = strong(qs(hint.tenant)) + " is near the end of its budget.";
    }
  }
  for (const telemetry::TenantRow& row : snapshot.tenants) {
    if (row.state == telemetry::TenantState::Throttled &&
        begins("throttled " + row.name, snapshot.at)) {
      news = strong(qs(row.name)) + " has started being throttled.";
    }
  }
  return std::exchange(started_, true) ? news : std::nullopt;
}

bool Attention::begins(const std::string& condition, Time now) {
  return lastSeen_.insert_or_assign(condition, now).second;
}

}  // namespace sluice::ui
