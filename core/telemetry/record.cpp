#include "telemetry/record.hpp"

#include "admission/explain.hpp"
#include "base/instant.hpp"
#include "telemetry/csv.hpp"

namespace sluice::telemetry {

namespace {

CheckRecord checkRecord(const Check& check) {
  const Limit& limit = *check.limit;
  return {.limit = limit.name,
          .unit = limit.unit,
          .per = limit.per,
          .origin = limit.origin.kind,
          .originName = limit.origin.name,
          .amount = check.quota.amount,
          .period = check.quota.period,
          .size = check.quota.size,
          .result = check.result,
          .need = check.need,
          .had = check.had,
          .wait = check.wait};
}

Charge chargeOf(const Settlement& settlement, Time admitted) {
  Charge charge{.ending = settlement.ending,
                .basis = settlement.basis,
                .input = settlement.charged.input,
                .output = settlement.charged.output,
                .cachedInput = settlement.charged.cachedInput,
                .nanoUsd = settlement.nanoUsd,
                .duration = settlement.at - admitted};
  if (settlement.firstToken) charge.firstToken = *settlement.firstToken - admitted;
  return charge;
}

}  // namespace

bool isUpstreamError(const Settlement& settlement) {
  switch (settlement.ending) {
    case Ending::UpstreamError: return !isOverloadStatus(settlement.status);
    case Ending::Broken:
    case Ending::TimedOut: return true;
    // With no status, it was the client that left before the request could be sent.
    case Ending::NotSent: return settlement.status != 0;
    default: return false;
  }
}

Duration Evidence::wait(Time now) const {
  return decision.verdict == Verdict::Queued ? now - decision.arrivedAt : decision.waited();
}

std::optional<int> Evidence::status() const {
  if (decision.verdict == Verdict::Refused) return statusOf(decision.reason);
  if (settlement && settlement->status != 0) return settlement->status;
  return std::nullopt;
}

std::string_view Evidence::endpoint() const {
  const Request& request = decision.request;
  return request.endpoint == Endpoint::Passed ? request.path : nameOf(request.endpoint);
}

DecisionRecord describe(const Evidence& evidence, Time now) {
  const Decision& decision = evidence.decision;
  const Request& request = decision.request;
  DecisionRecord record{.id = formatRequestId(decision.id),
                        .at = decision.arrivedAt,
                        .revision = evidence.revision,
                        .tenant = request.tenant,
                        .key = request.key,
                        .user = request.user,
                        .address = request.address,
                        .model = request.model,
                        .upstream = request.upstream,
                        .endpoint = std::string(evidence.endpoint()),
                        .priority = decision.priority,
                        .outcome = decision.verdict,
                        .reason = decision.reason,
                        .status = evidence.status(),
                        .reservedInput = decision.reserved.input,
                        .reservedOutput = decision.reserved.output,
                        .outputIsEstimate = decision.outputIsEstimate,
                        .counted = request.counted,
                        .wait = evidence.wait(now),
                        .expectedWait = decision.expectedWait,
                        .retryAfter = decision.retryAfter,
                        .headline = headline(decision),
                        .particulars = particulars(decision)};
  if (const Check* check = decision.decisiveCheck()) record.limit = check->limit->name;
  if (evidence.settlement) record.charge = chargeOf(*evidence.settlement, decision.decidedAt);
  for (const Check& check : decision.checks) record.checks.push_back(checkRecord(check));
  return record;
}

std::string toCsv(const std::vector<DecisionRecord>& records) {
  CsvWriter csv;
  csv.row({"time", "id", "outcome", "status", "reason", "limit", "tenant", "key", "user", "address",
           "model", "endpoint", "priority", "wait_ms", "reserved_tokens", "input_tokens",
           "output_tokens", "usd"});
  for (const auto& record : records) {
    csv.text(formatPreciseInstant(record.at)).text(record.id).text(nameOf(record.outcome));
    csv.number(record.status).text(nameOf(record.reason)).text(record.limit);
    csv.text(record.tenant).text(record.key).text(record.user).text(record.address);
    csv.text(record.model).text(record.endpoint).text(nameOf(record.priority));
    csv.number(record.wait / 1ms).number(record.reservedInput + record.reservedOutput);
    if (const auto& charge = record.charge) {
      csv.number(charge->input).number(charge->output).usd(charge->nanoUsd);
    } else {
      csv.number({}).number({}).usd({});
    }
    csv.endRow();
  }
  return csv.take();
}

}  // namespace sluice::telemetry
