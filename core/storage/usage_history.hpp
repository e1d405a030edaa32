#pragma once

#include <map>
#include <vector>

#include "storage/database.hpp"
#include "storage/usage_query.hpp"
#include "telemetry/usage.hpp"

namespace sluice::storage {

/// The start of the hour, day or month that holds `time`.
Time startOf(Grain grain, Time time);

/// Usage by tenant and model. Each row is added to its hour, its day and its month at once, so
/// that dropping old hours and days loses no total.
class UsageHistory {
public:
  explicit UsageHistory(Database& database) : database_(database) {}

  void add(const telemetry::UsageRow& row);

  /// Includes what is not written yet.
  std::vector<telemetry::UsageRow> read(const UsageQuery& query);

  bool hasUnwritten() const { return !unwritten_.empty(); }
  void write();  ///< inside a transaction
  void markWritten() { unwritten_.clear(); }
  void prune(Time now);

private:
  using Sums = std::map<std::tuple<Time, std::string, std::string>, telemetry::UsageRow>;

  static void addTo(Sums& sums, const telemetry::UsageRow& row, Grain grain, bool perModel);

  Database& database_;
  Sums unwritten_;  ///< by the hour
};

}  // namespace sluice::storage
