#include "ui/pages/overview/verdict.hpp"

#include "ui/models/words.hpp"

namespace sluice::ui {
namespace {

using telemetry::Snapshot;
using telemetry::TenantRow;
using telemetry::TenantState;

/// The tenant with the highest score above zero.
template <class Score>
const TenantRow* worstBy(const Snapshot& snapshot, Score score) {
  const auto worst = std::ranges::max_element(snapshot.tenants, {}, score);
  return worst != snapshot.tenants.end() && score(*worst) > 0 ? &*worst : nullptr;
}

Text causeOf(const TenantRow& row, const char* lead) {
  if (row.limitedBy.empty()) return ".";
  return lead + strong(qs(row.limitedBy)) + ".";
}

std::optional<Finding> refusalFinding(const Snapshot& snapshot) {
  const auto throttled = [](const TenantRow& row) { return row.state == TenantState::Throttled; };
  const TenantRow* row = worstBy(snapshot, [&](const TenantRow& t) {
    return throttled(t) ? t.activity.lastMinute.refused : 0;
  });
  if (!row) return {};
  Text sentence = strong(qs(row->name)) + " had " +
                  percentText(row->activity.lastMinute.refusedShare()) +
                  " of its requests refused in the last minute" + causeOf(*row, ", mostly by ");
  if (const auto others = std::ranges::count_if(snapshot.tenants, throttled) - 1; others > 0) {
    sentence += muted(" " + countText(others, "other tenant") + (others == 1 ? " is" : " are") +
                      " throttled too.");
  }
  return Finding{Tone::No, sentence, qs(row->name), qs(row->limitedBy), "outcome:refused"};
}

std::optional<Finding> upstreamFinding(const Snapshot& snapshot) {
  const telemetry::Counters& minute = snapshot.activity.lastMinute;
  const std::int64_t failures = minute.upstream429s + minute.upstreamErrors;
  if (failures == 0 || failures * 100 < minute.settled) return {};
  if (minute.upstream429s >= minute.upstreamErrors) {
    return Finding{.tone = Tone::No,
                   .sentence = "The " + strong("upstream") + " turned away " +
                               countText(minute.upstream429s, "request") +
                               " in the last minute. More quota here will not help: send it less.",
                   .evidence = "outcome:upstream_429"};
  }
  return Finding{.tone = Tone::No,
                 .sentence = countText(minute.upstreamErrors, "request") + " failed at the " +
                             strong("upstream") +
                             " in the last minute. No limit here is the cause.",
                 .evidence = "outcome:error"};
}

std::optional<Finding> queueFinding(const Snapshot& snapshot) {
  const TenantRow* row = worstBy(snapshot, [](const TenantRow& t) { return t.activity.queued; });
  if (!row) return {};
  // After a recent refusal, `limitedBy` names what refused and not what they wait for.
  const Text cause = row->activity.lastMinute.refused > 0 ? "." : causeOf(*row, " for ");
  return Finding{Tone::Wait,
                 "Nobody is throttled, but " + strong(qs(row->name)) + " has " +
                     countText(row->activity.queued, "request") + " waiting" + cause,
                 qs(row->name), qs(row->limitedBy), "outcome:waited"};
}

std::optional<Finding> shadowFinding(const Snapshot& snapshot) {
  const TenantRow* row =
      worstBy(snapshot, [](const TenantRow& t) { return t.activity.lastMinute.shadowRefused; });
  if (!row) return {};
  return Finding{.tone = Tone::Wait,
                 .sentence = "Limits in shadow would have refused " +
                             countText(row->activity.lastMinute.shadowRefused, "request") + " of " +
                             strong(qs(row->name)) + " in the last minute.",
                 .tenant = qs(row->name),
                 .evidence = "outcome:shadow"};
}

std::optional<Finding> nearLimitFinding(const Snapshot& snapshot) {
  const auto row = std::ranges::find(snapshot.tenants, TenantState::NearLimit, &TenantRow::state);
  if (row == snapshot.tenants.end()) return {};
  return Finding{Tone::Wait,
                 "Nobody is throttled, but " + strong(qs(row->name)) + " is near its limit" +
                     causeOf(*row, " "),
                 qs(row->name), qs(row->limitedBy)};
}

}  // namespace

Finding verdictOn(const Snapshot& snapshot) {
  for (const auto find :
       {refusalFinding, upstreamFinding, queueFinding, shadowFinding, nearLimitFinding}) {
    if (std::optional<Finding> finding = find(snapshot)) return *std::move(finding);
  }
  const telemetry::Counters& minute = snapshot.activity.lastMinute;
  if (minute.offered == 0) return {Tone::Muted, "No request has arrived in the last minute."};
  if (minute.refused == 0)
    return {Tone::Ok, "Nothing was refused in the last minute, and nothing is waiting."};
  return {.sentence = "Nobody is throttled now. In the last minute " + countText(minute.refused) +
                      " of " + countText(minute.offered, "request") + " met a refusal.",
          .evidence = "outcome:refused"};
}

}  // namespace sluice::ui
