#include "telemetry/usage.hpp"

#include "base/instant.hpp"
#include "telemetry/csv.hpp"

namespace sluice::telemetry {

UsageRow& UsageRow::operator+=(const UsageRow& other) {
  requests += other.requests;
  refused += other.refused;
  inputTokens += other.inputTokens;
  outputTokens += other.outputTokens;
  cachedTokens += other.cachedTokens;
  nanoUsd += other.nanoUsd;
  return *this;
}

std::string toCsv(const std::vector<UsageRow>& rows) {
  CsvWriter csv;
  csv.row({"start", "tenant", "model", "requests", "refused", "input_tokens", "output_tokens",
           "cached_tokens", "usd"});
  for (const auto& row : rows) {
    csv.text(formatInstant(row.start)).text(row.tenant).text(row.model);
    csv.number(row.requests).number(row.refused);
    csv.number(row.inputTokens).number(row.outputTokens).number(row.cachedTokens);
    csv.usd(row.nanoUsd).endRow();
  }
  return csv.take();
}

}  // namespace sluice::telemetry
