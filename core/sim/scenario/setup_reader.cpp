#include "sim/scenario/setup_reader.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "policy/spelling.hpp"

namespace sluice::sim {
namespace {

constexpr std::int64_t kMostTokens = 100'000'000;
constexpr std::int64_t kMostScripted = 1'000'000;
constexpr double kFastestRate = 1'000'000;
constexpr double kNormalP95 = 1.6449;

/// `1500`, `{ min, max }` or `{ median, p95 }`, the last perhaps with a `min` and a `max`.
void readLengths(Table& parent, std::string_view key, Lengths& lengths) {
  const auto* value = parent.raw(key);
  if (!value) return;
  if (!value->is_object()) {
    if (const auto tokens = parent.count(key, 0, kMostTokens)) lengths = Lengths::exactly(*tokens);
    return;
  }
  parent.table(key, [&](Table& table) {
    lengths = {.median = table.count("median", 1, kMostTokens).value_or(0)};
    if (table.has("median") && table.require("p95")) {
      const auto median = static_cast<double>(std::max<std::int64_t>(lengths.median, 1));
      const std::int64_t p95 = table.count("p95", lengths.median, kMostTokens).value_or(1);
      lengths.sigma = std::log(static_cast<double>(p95) / median) / kNormalP95;
      lengths.max = std::min(10 * p95, kMostTokens);
    } else if (!table.has("median") && !(table.has("min") && table.has("max"))) {
      table.fail("give a median and a p95, or a min and a max");
    }
    assignIf(lengths.min, table.count("min", 0, kMostTokens));
    assignIf(lengths.max, table.count("max", lengths.min, kMostTokens));
    lengths.max = std::max(lengths.max, lengths.min);
  });
}

std::optional<double> readPerSecond(Table& table, std::string_view key) {
  // Read as money, which has fractions: "0.5/s" is a fair rate of arrivals.
  const auto rate = table.rate(key, Unit::Usd);
  if (!rate) return std::nullopt;
  const double perSecond =
      static_cast<double>(rate->amount) / kNanosPerUsd / toSeconds(rate->period);
  if (perSecond > kFastestRate) table.fail(key, "at most 1,000,000 a second");
  return perSecond;
}

Duration readMoment(Table& table) {
  table.require("at");
  return table.duration("at").value_or(0s);
}

void readRate(Table& table, Source& source) {
  assignIf(source.rate, readPerSecond(table, "rate"));
  table.eachListed("ramps", [&](Table& ramp) {
    ramp.require("to");
    source.ramps.push_back({readMoment(ramp), ramp.duration("over").value_or(0s),
                            readPerSecond(ramp, "to").value_or(0)});
  });
  std::ranges::stable_sort(source.ramps, {}, &Ramp::at);
  table.eachListed("spikes", [&](Table& spike) {
    spike.require("lasts");
    spike.require("factor");
    source.spikes.push_back({readMoment(spike), spike.duration("lasts").value_or(0s),
                             spike.duration("every", 1ms),
                             spike.number("factor", 0, 1000).value_or(1)});
  });
  table.table("wave", [&](Table& wave) {
    wave.require("depth");
    assignIf(source.wave.period, wave.duration("period", 1s));
    assignIf(source.wave.depth, wave.number("depth", 0, 1));
  });
}

void readScript(Table& table, std::vector<Scripted>& script) {
  table.eachListed("script", [&](Table& entry) {
    Scripted scripted{.at = readMoment(entry),
                      .input = entry.count("input", 0, kMostTokens),
                      .output = entry.count("output", 0, kMostTokens),
                      .maxOutput = entry.count("max_tokens", 0, kMostTokens),
                      .user = entry.text("user").value_or("")};
    const Duration every = entry.duration("every", 0s, 24h).value_or(0s);
    const std::int64_t count = entry.count("count", 1, kMostScripted).value_or(1);
    if (std::ssize(script) + count > kMostScripted) {
      return entry.fail("a script has at most 1,000,000 requests; replay more with --trace");
    }
    for (std::int64_t i = 0; i < count; ++i, scripted.at += every) script.push_back(scripted);
  });
  std::ranges::stable_sort(script, {}, &Scripted::at);
}

void readRequest(Table& table, Source& source) {
  Request& request = source.request;
  request.tenant = table.text("tenant").value_or(source.name);
  request.key = table.text("key").value_or("");
  request.user = table.text("user").value_or(source.name);
  request.model = table.text("model").value_or("mock");
  request.upstream = table.text("upstream").value_or("mock");
  assignIf(request.endpoint, table.choice<Endpoint>("endpoint"));
  request.priority = table.choice<Priority>("priority");
  request.maxOutput = table.count("max_tokens", 0, kMostTokens);
  readLengths(table, "input", source.input);
  readLengths(table, "output", source.output);
  if (request.endpoint == Endpoint::Embeddings) request.maxOutput = 0;
}

Source readSource(Table& table) {
  Source source{.name = std::string(table.name())};
  source.label = table.text("label").value_or(source.name);
  readRequest(table, source);
  assignIf(source.users, table.count("users", 1, 1'000'000'000));
  assignIf(source.habits.retries, table.count("retries", 0, 1000));
  assignIf(source.habits.retry, table.choice<RetryHabit>("retry"));
  source.habits.patience = table.duration("patience", 1ms);
  assignIf(source.hangUps, table.number("hang_ups", 0, 1));
  assignIf(source.spentNanos, table.parsed("spent_usd", [](std::string_view text) {
    return parseAmount(text, Unit::Usd);
  }));
  readRate(table, source);
  readScript(table, source.script);
  assignIf(source.workers, table.count("workers", 1, 1'000'000));
  assignIf(source.workersStart, table.duration("start"));

  const bool arrives = table.has("rate") || table.has("ramps") || table.has("script");
  if (arrives && table.has("workers")) {
    table.fail("workers", "a source with workers has no rate, ramps or script");
  } else if (arrives && table.has("start")) {
    table.fail("start", "is for workers; a ramp starts a rate");
  } else if (!arrives && !table.has("workers") && !table.misspells("rate")) {
    table.fail("give a rate, workers or a script");
  }
  return source;
}

MockSettings readMock(Table& top) {
  MockSettings mock;
  top.table("mock", [&](Table& table) {
    if (table.flag("instant").value_or(false)) mock = MockSettings::instant();
    assignIf(mock.tokenTime, table.duration("token_time", 0s, 1min));
    assignIf(mock.prefillChunk, table.count("prefill_chunk", 1));
    assignIf(mock.batch, table.count("batch", 1));
    assignIf(mock.kvTokens, table.count("kv_tokens", 1));
    readLengths(table, "output", mock.output);
    assignIf(mock.errorRate, table.number("error_rate", 0, 1));
    assignIf(mock.overloadRate, table.number("overload_rate", 0, 1));
    assignIf(mock.retryAfter, table.duration("retry_after"));
    assignIf(mock.cutRate, table.number("cut_rate", 0, 1));
  });
  return mock;
}

}  // namespace

Setup readSetup(Table& top) {
  Setup setup{.mock = readMock(top)};
  top.eachNamed("traffic", [&](Table& table) { setup.sources.push_back(readSource(table)); });
  return setup;
}

void bindPolicy(Setup& setup, PolicyPtr policy, std::vector<Problem>& problems) {
  setup.policy = std::move(policy);
  std::vector<std::string_view> names;
  for (const auto& [name, tenant] : setup.policy->tenants) names.emplace_back(name);
  for (const Source& source : setup.sources) {
    const Request& request = source.request;
    const Tenant* tenant = setup.policy->tenant(request.tenant);
    if (!tenant) {
      problems.push_back({{"traffic", source.name, "tenant"},
                          fmt::format("the policy has no tenant \"{}\"{}", request.tenant,
                                      didYouMean(request.tenant, names))});
    } else if (!request.key.empty() && !tenant->keys.contains(request.key)) {
      problems.push_back({{"traffic", source.name, "key"},
                          fmt::format("{} has no key \"{}\"", request.tenant, request.key)});
    }
  }
}

}  // namespace sluice::sim
