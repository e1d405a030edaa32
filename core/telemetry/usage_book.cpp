#include "telemetry/usage_book.hpp"

#include <algorithm>

#include "telemetry/client_text.hpp"

namespace sluice::telemetry {

void UsageBook::countRefusal(const Decision& decision) {
  ++rowFor(decision.request, decision.decidedAt, kMaxModels / 2).refused;
}

void UsageBook::countSettlement(const Decision& decision, const Settlement& settlement) {
  if (settlement.ending == Ending::NotSent) return;
  const bool served = settlement.charged.total() > 0;
  UsageRow& row = rowFor(decision.request, settlement.at, served ? kMaxModels : kMaxModels / 2);
  ++row.requests;
  row.inputTokens += settlement.charged.input;
  row.outputTokens += settlement.charged.output;
  row.cachedTokens += settlement.charged.cachedInput;
  row.nanoUsd += settlement.nanoUsd.value_or(0);
}

void UsageBook::takeInto(std::vector<UsageRow>& rows) {
  if (&rows != &earlier_) {
    std::ranges::move(earlier_, std::back_inserter(rows));
    earlier_.clear();
  }
  for (UsageRow& row : models_) {
    if (row.requests == 0 && row.refused == 0) continue;
    rows.push_back(row);
    row = {.start = row.start, .tenant = std::move(row.tenant), .model = std::move(row.model)};
  }
}

UsageRow& UsageBook::rowFor(const Request& request, Time at, std::size_t mostModels) {
  if (at >= hourEnd_) {
    takeInto(earlier_);
    models_.clear();
    hourEnd_ = std::chrono::floor<std::chrono::hours>(at) + 1h;
  }
  std::string_view model = clipped(request.model);
  auto found = std::ranges::find(models_, model, &UsageRow::model);
  if (found == models_.end() && models_.size() >= mostModels) {
    model = kOtherModels;
    found = std::ranges::find(models_, model, &UsageRow::model);
  }
  if (found != models_.end()) return *found;
  models_.push_back(
      {.start = hourEnd_ - 1h, .tenant = request.tenant, .model = std::string(model)});
  return models_.back();
}

}  // namespace sluice::telemetry
