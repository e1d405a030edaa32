#include "sim/report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/format.hpp"
#include "base/text_table.hpp"
#include "sim/scenario/figure.hpp"

namespace sluice::sim {
namespace {

std::string mostCommon(const std::map<std::string, std::int64_t>& counts) {
  const auto most = std::ranges::max_element(counts, {}, [](const auto& by) { return by.second; });
  return most == counts.end() ? "" : most->first;
}

std::string orDash(std::optional<Duration> duration) {
  return duration ? formatDuration(*duration) : "-";
}

std::string shareOf(double part, double whole) {
  return whole > 0 ? formatFigure(Scale::Share, part / whole) : "-";
}

TextRow reportRow(std::string name, const Summary& row, const Summary& total) {
  const std::string limit = mostCommon(row.refusedByLimit);
  return {std::move(name),
          formatCount(row.offered),
          formatCount(row.admitted),
          formatCount(row.refused),
          shareOf(static_cast<double>(row.answered),
                  static_cast<double>(row.answered + row.unanswered)),
          formatCompact(static_cast<double>(row.inputTokens + row.outputTokens)),
          shareOf(row.slotSeconds, total.slotSeconds),
          orDash(row.waitP99),
          orDash(row.firstTokenP95),
          limit.empty() ? mostCommon(row.refusedByReason) : limit};
}

}  // namespace

Summary summarise(const Tally& tally) {
  Summary summary{.offered = tally.offered,
                  .retries = tally.retries,
                  .admitted = tally.admitted,
                  .refused = tally.refused,
                  .abandoned = tally.abandoned,
                  .queued = tally.queued,
                  .refusedAtOnce = tally.refusedAtOnce,
                  .answered = tally.answered,
                  .unanswered = tally.unanswered,
                  .inputTokens = tally.inputTokens,
                  .outputTokens = tally.outputTokens,
                  .nanoUsd = tally.nanoUsd,
                  .slotSeconds = tally.slotSeconds,
                  .waitP50 = tally.wait.quantile(0.5),
                  .waitP95 = tally.wait.quantile(0.95),
                  .waitP99 = tally.wait.quantile(0.99),
                  .waitMax = tally.longestWait,
                  .firstTokenP95 = tally.firstToken.quantile(0.95),
                  .refusedByLimit = {tally.byLimit.begin(), tally.byLimit.end()}};
  for (std::size_t i = 0; i < tally.byReason.size(); ++i) {
    if (tally.byReason[i] > 0)
      summary.refusedByReason.emplace(kNames<Reason>[i], tally.byReason[i]);
  }
  return summary;
}

std::string toText(const Report& report) {
  std::multimap<std::string_view, std::string> sourcesOf;
  for (const auto& [source, tenant] : report.tenantOf) sourcesOf.emplace(tenant, source);

  std::vector<TextRow> rows{{"Tenant", "Offered", "Admitted", "Refused", "Served", "Tokens",
                             "Slots", "Wait p99", "First token p95", "Limited by"}};
  for (const auto& [tenant, summary] : report.tenants) {
    rows.push_back(reportRow(tenant, summary, report.total));
    if (sourcesOf.count(tenant) < 2) continue;
    for (auto [source, end] = sourcesOf.equal_range(tenant); source != end; ++source) {
      rows.push_back(
          reportRow("  " + source->second, report.sources.at(source->second), report.total));
    }
  }
  if (report.tenants.size() > 1) rows.push_back(reportRow("All", report.total, report.total));

  const Summary& total = report.total;
  std::string text = layOut(rows) + '\n';
  if (total.retries > 0) {
    text += fmt::format("Offered includes {} retries. Served is the share answered in the end.\n",
                        formatCount(total.retries));
  }
  if (total.refused > 0) {
    std::string reasons;
    for (const auto& [reason, count] : total.refusedByReason) {
      reasons += fmt::format("{}{} {}", reasons.empty() ? "" : ", ", formatCount(count), reason);
    }
    text += fmt::format(
        "Refusals: {}; {} immediate.\n", reasons,
        shareOf(static_cast<double>(total.refusedAtOnce), static_cast<double>(total.refused)));
  }
  if (total.nanoUsd > 0) text += fmt::format("Spent: {}.\n", formatUsd(total.nanoUsd));
  return text + fmt::format("In {} of simulated time the backend's KV cache peaked at {}{}.\n",
                            formatDuration(report.elapsed),
                            formatFigure(Scale::Share, report.peakKvLoad),
                            report.peakKvLoad > 1 ? ": it was overfilled" : "");
}

}  // namespace sluice::sim
