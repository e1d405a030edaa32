#include "telemetry/metrics.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/utf8.hpp"

namespace sluice::telemetry {

namespace {

using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

class Exposition {
public:
  /// The samples that follow belong to this family.
  void family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    fmt::format_to(std::back_inserter(out_), "# HELP sluice_{0} {2}\n# TYPE sluice_{0} {1}\n", name,
                   type, help);
  }

  template <class Number>
  void sample(Labels labels, Number value, std::string_view suffix = {}) {
    out_.append("sluice_").append(name_).append(suffix);
    char separator = '{';
    for (const auto& [label, text] : labels) {
      out_.append(1, std::exchange(separator, ',')).append(label).append("=\"");
      appendEscaped(text);
      out_ += '"';
    }
    out_.append(labels.size() == 0 ? " " : "} ").append(fmt::to_string(value)) += '\n';
  }

  template <class Number>
  void gauge(std::string_view name, std::string_view help, Number value) {
    family(name, "gauge", help);
    sample({}, value);
  }

  std::string take() const { return validUtf8(out_); }

private:
  void appendEscaped(std::string_view text) {
    for (const char c : text) {
      if (c == '\n' || c == '"' || c == '\\') out_ += '\\';
      out_ += c == '\n' ? 'n' : c;
    }
  }

  std::string out_;
  std::string_view name_;
};

double inUsd(std::int64_t nanos) {
  return static_cast<double>(nanos) / kNanosPerUsd;
}

void addTraffic(Exposition& out, const std::vector<TenantTotals>& tenants) {
  using Field = std::pair<std::string_view, std::int64_t Counters::*>;
  const auto counter = [&](std::string_view name, std::string_view help, std::string_view label,
                           std::initializer_list<Field> fields) {
    out.family(name, "counter", help);
    for (const auto& it : tenants) {
      for (const auto& [value, field] : fields) {
        out.sample({{"tenant", it.tenant}, {label, value}}, it.counters.*field);
      }
    }
  };
  counter("requests_total", "Requests, by what was decided.", "outcome",
          {{"admitted", &Counters::admitted},
           {"refused", &Counters::refused},
           {"abandoned", &Counters::abandoned}});
  counter("upstream_failures_total", "Admitted requests that the upstream did not serve.", "kind",
          {{"overloaded", &Counters::upstream429s}, {"error", &Counters::upstreamErrors}});
  counter("tokens_total", "Tokens charged.", "kind",
          {{"input", &Counters::inputTokens}, {"output", &Counters::outputTokens}});

  out.family("reserved_tokens_total", "counter", "Tokens that settled requests had reserved.");
  for (const auto& it : tenants) out.sample({{"tenant", it.tenant}}, it.counters.reservedTokens);
  out.family("spend_usd_total", "counter", "Dollars charged.");
  for (const auto& it : tenants) out.sample({{"tenant", it.tenant}}, inUsd(it.counters.nanoUsd));
}

void addRefusals(Exposition& out, const std::vector<TenantTotals>& tenants) {
  out.family("refusals_total", "counter", "Requests that this gateway refused, by reason.");
  for (const auto& it : tenants) {
    for (std::size_t reason = 0; reason < it.refusals.size(); ++reason) {
      if (it.refusals[reason] == 0) continue;
      out.sample({{"tenant", it.tenant}, {"reason", kNames<Reason>[reason]}}, it.refusals[reason]);
    }
  }
  out.family("limit_refusals_total", "counter", "Requests that a limit refused, or would have.");
  for (const auto& it : tenants) {
    for (const LimitTotals& limit : it.limits) {
      for (const auto& [mode, count] : {std::pair(Mode::Enforce, limit.refused),
                                        std::pair(Mode::Shadow, limit.shadowRefused)}) {
        if (count == 0) continue;
        out.sample({{"tenant", it.tenant}, {"limit", limit.limit}, {"mode", nameOf(mode)}}, count);
      }
    }
  }
}

void addWaits(Exposition& out, const std::vector<TenantTotals>& tenants) {
  std::vector<std::string> edges;
  edges.reserve(kWaitEdges.size());
  for (const Duration edge : kWaitEdges) edges.push_back(fmt::to_string(toSeconds(edge)));
  out.family("wait_seconds", "histogram", "How long admitted requests waited.");
  for (const auto& it : tenants) {
    std::int64_t upTo = 0;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      out.sample({{"tenant", it.tenant}, {"le", edges[i]}}, upTo += it.waits[i], "_bucket");
    }
    out.sample({{"tenant", it.tenant}, {"le", "+Inf"}}, it.counters.admitted, "_bucket");
    out.sample({{"tenant", it.tenant}}, toSeconds(it.waitSum), "_sum");
    out.sample({{"tenant", it.tenant}}, it.counters.admitted, "_count");
  }
}

void addLevels(Exposition& out, const Snapshot& snapshot) {
  const auto gauge = [&](std::string_view name, std::string_view help,
                         std::int64_t Level::* field) {
    out.family(name, "gauge", help);
    const auto add = [&](std::string_view tenant, const Level& level) {
      const auto value = level.*field;
      out.sample({{"tenant", tenant},
                  {"limit", level.limit},
                  {"unit", nameOf(level.unit)},
                  {"per", nameOf(level.per)}},
                 level.unit == Unit::Usd ? inUsd(value) : static_cast<double>(value));
    };
    for (const LimitView& limit : snapshot.limits) {
      if (limit.level.mode != Mode::Off) add("", limit.level);
    }
    for (const TenantRow& row : snapshot.tenants) {
      for (const auto* level : {&row.requests, &row.tokens, &row.slots, &row.budget}) {
        if (*level) add(row.name, **level);
      }
    }
  };
  gauge("limit_size", "What a limit holds when it is whole.", &Level::size);
  gauge("limit_available", "What its emptiest subject has left.", &Level::available);
}

void addQueue(Exposition& out, const Snapshot& snapshot) {
  out.family("in_flight", "gauge", "Requests that are running.");
  for (const auto& row : snapshot.tenants)
    out.sample({{"tenant", row.name}}, row.activity.inFlight);
  out.family("queued", "gauge", "Requests that are waiting.");
  for (const auto& row : snapshot.tenants) out.sample({{"tenant", row.name}}, row.activity.queued);

  const auto perLane = [&](std::string_view name, std::string_view help, Duration Lane::* field) {
    out.family(name, "gauge", help);
    for (std::size_t i = 0; i < snapshot.lanes.size(); ++i) {
      out.sample({{"priority", kNames<Priority>[i]}}, toSeconds(snapshot.lanes[i].*field));
    }
  };
  perLane("queue_oldest_wait_seconds", "The longest wait so far in a lane.", &Lane::oldestWait);
  perLane("queue_max_wait_seconds", "A lane's max_wait.", &Lane::maxWait);
}

void addHealth(Exposition& out, const Snapshot& snapshot) {
  const GatewayInfo& gateway = snapshot.gateway;
  out.family("build_info", "gauge", "The running release.");
  out.sample({{"version", gateway.version}}, 1);
  out.gauge("policy_revision", "The revision in force.", snapshot.revision);
  out.gauge("draining", "1 once it has been told to stop.", int{gateway.draining});
  out.gauge("storage_ok", "0 while the state directory cannot be written.",
            int{gateway.storageError.empty()});
  out.gauge("config_ok", "0 if the config file was turned down when it was last read.",
            int{gateway.reloadError.empty()});
  if (gateway.store) {
    out.gauge("store_up", "0 while the shared store is away.", int{!gateway.store->downSince});
  }
  out.family("upstream_up", "gauge", "0 if it was last unreachable, or rejected our key.");
  for (const UpstreamHealth& upstream : snapshot.upstreams) {
    if (upstream.state == UpstreamHealth::State::Unknown) continue;
    out.sample({{"upstream", upstream.name}}, int{upstream.state == UpstreamHealth::State::Ok});
  }
}

}  // namespace

std::string renderMetrics(const Snapshot& snapshot, const std::vector<TenantTotals>& totals) {
  Exposition out;
  addHealth(out, snapshot);
  addTraffic(out, totals);
  addRefusals(out, totals);
  addWaits(out, totals);
  addQueue(out, snapshot);
  addLevels(out, snapshot);
  return out.take();
}

}  // namespace sluice::telemetry
