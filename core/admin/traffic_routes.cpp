// The calls that read telemetry. The home loop only copies; the reply loop does the rest.

#include <fmt/format.h>

#include "admin/routes.hpp"
#include "base/instant.hpp"
#include "json/described.hpp"
#include "policy/document.hpp"
#include "telemetry/merge.hpp"

namespace sluice::admin::routes {

namespace {

constexpr std::int64_t kMostDecisions = 10'000;

/// `copy` runs on the home loop, and `render` is given its result on the reply loop.
template <class Copy, class Render>
void readTelemetry(const Services& services, const Exchange& exchange, const Copy& copy,
                   const Render& render) {
  exchange.then(services.monitor.driver().home(), kNotFound, [=, &services] {
    exchange.then(services.replyLoop, kUnavailable,
                  [=, copied = copy(services.monitor)] { exchange.answer(render(copied)); });
  });
}

constexpr auto kAsJson = [](const auto& value) { return Response{.body = toJson(value)}; };

bool wantsCsv(const Target& target) {
  return target.indexAmong("format", {"json", "csv"}) == 1U;
}

Response csvResponse(std::string text) {
  return {.contentType = "text/csv; charset=utf-8", .body = std::move(text)};
}

void requireTenant(Monitor& monitor, const std::string& name) {
  if (!monitor.driver().policy()->tenants.contains(name)) {
    throw Error(fmt::format("there is no tenant \"{}\"", name));
  }
}

std::optional<Time> instantIn(const Target& target, std::string_view name) {
  const std::string text = target.text(name);
  if (text.empty()) return std::nullopt;
  try {
    return parseInstant(text.size() == sizeof "2027-03-01" - 1 ? text + "T00:00:00Z" : text);
  } catch (const Error&) {
    throw Error(
        fmt::format("{} must be a date or an instant, such as 2027-03-01 or "
                    "2027-03-01T18:00:00Z",
                    name));
  }
}

}  // namespace

void status(const Services& services, const Target&, const Exchange& exchange) {
  readTelemetry(services, exchange, [](Monitor& monitor) { return monitor.snapshot(); }, kAsJson);
}

void tenant(const Services& services, const Target& target, const Exchange& exchange) {
  const auto copy = [name = target.segment(2)](Monitor& monitor) {
    requireTenant(monitor, name);
    const EngineStatus& status = monitor.status();
    return std::pair(monitor.telemetry().detail(status, name, monitor.now()),
                     monitor.peers().detailsOf(name, monitor.now()));
  };
  readTelemetry(services, exchange, copy, [](const auto& copied) {
    telemetry::TenantDetail detail = copied.first();
    for (const auto& other : copied.second) merge(detail, other);
    return kAsJson(detail);
  });
}

void series(const Services& services, const Target& target, const Exchange& exchange) {
  const auto range =
      target.choice<telemetry::Range>("range").value_or(telemetry::Range::FiveMinutes);
  const auto copy = [range, name = target.text("tenant")](Monitor& monitor) {
    if (!name.empty()) requireTenant(monitor, name);
    auto points = monitor.telemetry().series(name, range);
    monitor.peers().addTo(points, {name, range}, monitor.now());
    return points;
  };
  readTelemetry(services, exchange, copy, kAsJson);
}

void decisions(const Services& services, const Target& target, const Exchange& exchange) {
  const telemetry::DecisionFilter filter(target.text("filter"));
  const auto limit = target.integer("limit", 1, kMostDecisions).value_or(100);
  const auto copy = [=](Monitor& monitor) {
    return monitor.telemetry().decisions(filter, static_cast<std::size_t>(limit), monitor.now());
  };
  readTelemetry(services, exchange, copy, [csv = wantsCsv(target)](const auto& records) {
    return csv ? csvResponse(toCsv(records())) : kAsJson(DecisionList{records()});
  });
}

void usage(const Services& services, const Target& target, const Exchange& exchange) {
  const UsageQuery query{.by = target.choice<Grain>("by").value_or(Grain::Day),
                         .from = instantIn(target, "from"),
                         .to = instantIn(target, "to"),
                         .tenant = target.text("tenant"),
                         .perModel = target.flag("per_model")};
  exchange.then(services.controlLoop, kUnavailable, [=, &services, csv = wantsCsv(target)] {
    auto rows = services.usage(query);
    exchange.answer(csv ? csvResponse(toCsv(rows)) : kAsJson(UsageList{std::move(rows)}));
  });
}

void metrics(const Services& services, const Target&, const Exchange& exchange) {
  const auto copy = [](Monitor& monitor) {
    return std::pair(monitor.ownSnapshot(), monitor.telemetry().totals());
  };
  readTelemetry(services, exchange, copy, [](const auto& copied) {
    return Response{.contentType = "text/plain; version=0.0.4; charset=utf-8",
                    .body = renderMetrics(copied.first, copied.second)};
  });
}

}  // namespace sluice::admin::routes
