#include "sluiced/status_report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/format.hpp"
#include "base/instant.hpp"
#include "base/text_table.hpp"
#include "base/utf8.hpp"

namespace sluice::app {

namespace {

std::string percent(std::optional<double> share) {
  return share ? fmt::format("{:.0f}%", *share * 100) : "-";
}

std::string leftOf(const std::optional<telemetry::Level>& level) {
  return level ? percent(level->shareLeft()) : "-";
}

std::string waitText(std::optional<Duration> wait) {
  return wait ? formatDuration(*wait) : "-";
}

std::string tenantTable(const telemetry::Snapshot& snapshot) {
  std::vector<TextRow> rows = {{"tenant", "offered/s", "refused", "in flight", "queued", "wait p95",
                                "requests left", "tokens left", "state"}};
  for (const auto& tenant : snapshot.tenants) {
    const auto& activity = tenant.activity;
    std::string state(nameOf(tenant.state));
    std::ranges::replace(state, '_', ' ');
    if (!tenant.limitedBy.empty()) state += fmt::format(" ({})", printable(tenant.limitedBy));
    rows.push_back({printable(tenant.name), formatCompact(activity.offeredRate),
                    percent(activity.lastMinute.refusedShare()), formatCount(activity.inFlight),
                    formatCount(activity.queued), waitText(activity.waitP95),
                    leftOf(tenant.requests), leftOf(tenant.tokens), state});
  }
  return layOut(rows);
}

std::vector<std::string> warnings(const telemetry::Snapshot& snapshot) {
  using State = telemetry::UpstreamHealth::State;
  const auto& gateway = snapshot.gateway;
  std::vector<std::string> lines;
  if (gateway.draining) lines.emplace_back("It is draining.");
  if (!gateway.storageError.empty())
    lines.push_back("Nothing is being saved: " + gateway.storageError);
  if (!gateway.reloadError.empty()) {
    lines.push_back("The config file was not applied: " + gateway.reloadError);
  }
  if (const auto& store = gateway.store; store && store->downSince) {
    lines.push_back(fmt::format("The store has been down since {} ({}); on_failure is {}.",
                                formatInstant(*store->downSince), store->cause, store->onFailure));
  }
  for (const auto& upstream : snapshot.upstreams) {
    if (!upstream.since || upstream.state == State::Ok) continue;
    lines.push_back(
        fmt::format("Upstream {} has been {} since {}.", upstream.name,
                    upstream.state == State::RejectsKey ? "rejecting our key" : "unreachable",
                    formatInstant(*upstream.since)));
  }
  for (const auto& hint : snapshot.hints) lines.push_back(hint.text);
  return lines;
}

}  // namespace

std::string statusReport(const telemetry::Snapshot& snapshot) {
  const auto& gateway = snapshot.gateway;
  const auto& minute = snapshot.activity.lastMinute;
  std::string text = fmt::format(
      "{} on {}: {}, policy r{}, up {}\n"
      "Last minute: {} offered, {} refused ({}), {} upstream 429s, {} upstream errors, {} tokens\n"
      "Now: {} in flight, {} queued\n\n{}",
      printable(gateway.name), gateway.address, gateway.simulated ? "simulated" : "live",
      snapshot.revision, formatDuration(snapshot.at - gateway.startedAt),
      formatCount(minute.offered), formatCount(minute.refused), percent(minute.refusedShare()),
      formatCount(minute.upstream429s), formatCount(minute.upstreamErrors),
      formatCount(minute.tokens()), formatCount(snapshot.activity.inFlight),
      formatCount(snapshot.activity.queued), tenantTable(snapshot));
  const auto lines = warnings(snapshot);
  if (!lines.empty()) text += '\n';
  for (const auto& line : lines) text += "! " + printable(line) + '\n';
  return text;
}

std::string usageReport(const std::vector<telemetry::UsageRow>& rows, bool perModel) {
  if (rows.empty()) return "No usage has been recorded for that.\n";
  std::vector<TextRow> table = {{"tenant", "from", "requests", "refused", "input tokens",
                                 "output tokens", "spend", perModel ? "model" : ""}};
  for (const auto& row : rows) {
    table.push_back({printable(row.tenant), formatInstant(row.start), formatCount(row.requests),
                     formatCount(row.refused), formatCount(row.inputTokens),
                     formatCount(row.outputTokens), row.nanoUsd > 0 ? formatUsd(row.nanoUsd) : "-",
                     printable(row.model)});
  }
  return layOut(table);
}

}  // namespace sluice::app
