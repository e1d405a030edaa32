#pragma once

#include "limits/book.hpp"
#include "storage/usage_history.hpp"

namespace sluice::storage {

/// Works out from the usage history what new calendar limits would have counted by `now`.
class BudgetSeeds {
public:
  BudgetSeeds(UsageHistory& history, Time now) : history_(history), now_(now) {}

  /// Zero where the history cannot tell: it knows tenants, models and whole hours, and no more.
  std::int64_t usedSoFar(const BookName& name, const Limit& limit);

private:
  /// The current period's rows, sorted by tenant.
  const std::vector<telemetry::UsageRow>& rowsOf(Duration period);

  UsageHistory& history_;
  Time now_;
  std::map<Duration, std::vector<telemetry::UsageRow>> rows_;
};

}  // namespace sluice::storage
