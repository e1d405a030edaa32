#pragma once

#include "admission/decision.hpp"
#include "base/prefetch.hpp"
#include "telemetry/usage.hpp"

namespace sluice::telemetry {

/// What one tenant has used since it was last taken, by hour and model.
class UsageBook {
public:
  /// The models that get rows of their own in one hour. Refused requests may name only half of
  /// them, so that made-up names do not crowd out those that cost money.
  static constexpr std::size_t kMaxModels = 64;

  /// Asks for the memory that a settlement will touch.
  void warm() const { prefetch(models_.data(), models_.empty() ? 0 : sizeof(UsageRow)); }

  void countRefusal(const Decision& decision);
  void countSettlement(const Decision& decision, const Settlement& settlement);
  void takeInto(std::vector<UsageRow>& rows);

private:
  UsageRow& rowFor(const Request& request, Time at, std::size_t mostModels);

  Time hourEnd_{};
  std::vector<UsageRow> models_;  ///< of this hour; emptied rows stay, to keep the bound
  std::vector<UsageRow> earlier_;
};

}  // namespace sluice::telemetry
