#include "sim/command.hpp"

#include <algorithm>
#include <ostream>

#include <fmt/format.h>

#include "base/file.hpp"
#include "base/format.hpp"
#include "json/described.hpp"
#include "json/text.hpp"
#include "policy/spelling.hpp"
#include "sim/scenario/setup_reader.hpp"
#include "sim/simulation.hpp"
#include "sim/trace/trace.hpp"

namespace sluice::sim {
namespace {

/// Of an endless scenario.
constexpr Duration kDefaultLength = 2min;
constexpr int kProgressSteps = 1000;
/// Real time, before the first word of progress and between the others.
constexpr Duration kProgressEvery = 2s;

struct Plan {
  Setup setup;
  Duration warmUp{};
  Duration length{};
  std::optional<Time> start;
};

Scenario chooseScenario(const SimulateOptions& options) {
  if (!options.scenario.empty()) return *loadScenario(options.scenario);
  if (!options.config.empty()) return readScenario(Document::load(options.config));
  if (options.traces.empty()) return *loadScenario("deadline-day");
  return readScenario({"version = 1", "the traces"});
}

/// Puts the scenario's traffic under the policy in another file.
void replacePolicy(Scenario& scenario, const std::string& file) {
  Setup own = scenario.own();
  std::vector<Problem> problems;
  bindPolicy(own, loadConfig(file).policy, problems);
  if (!problems.empty()) {
    throw Error(fmt::format("{} does not suit {}'s traffic:\n{}", file, scenario.name,
                            Invalid(std::move(problems)).what()));
  }
  scenario.variants = stockVariants(own);
}

bool limitsUsers(const Tenant& tenant) {
  return std::ranges::any_of(tenant.limits, [](const Limit& limit) {
    return limit.mode == Mode::Enforce && (limit.per == Per::User || limit.per == Per::Ip);
  });
}

/// With no file to say what a tenant may do, it has no limits.
const Tenant& findTenant(Setup& setup, const std::string& name, bool mayAdd) {
  if (mayAdd) {
    auto policy = std::make_shared<Policy>(*setup.policy);
    policy->tenants[name].name = name;
    setup.policy = std::move(policy);
  }
  if (const Tenant* found = setup.policy->tenant(name)) return *found;
  std::vector<std::string_view> names;
  for (const auto& [known, tenant] : setup.policy->tenants) names.emplace_back(known);
  throw Error(
      fmt::format("--trace: the policy has no tenant \"{}\"{}", name, didYouMean(name, names)));
}

void addTrace(Plan& plan, const std::string& argument, bool mayAddTenant, std::ostream& err) {
  const auto equals = argument.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw Error(fmt::format("--trace takes TENANT=FILE, not \"{}\"", argument));
  }
  const std::string name = argument.substr(0, equals);
  const Tenant& tenant = findTenant(plan.setup, name, mayAddTenant);
  const std::string file = argument.substr(equals + 1);
  Trace trace = parseTrace(readFile(file), file);
  if (!trace.hasUsers && limitsUsers(tenant)) {
    err << file << " has no user column, so per-user limits take it all for one user's.\n";
  }
  if (trace.wholeMinutes) {
    err << file << " has no seconds in its times, so each minute's requests arrive together.\n";
  }
  plan.length = std::max(plan.length, trace.arrivals.back().at);
  if (!plan.start) plan.start = trace.start;
  auto& sources = plan.setup.sources;
  sources.push_back(
      {.name = fmt::format("trace {}", sources.size() + 1),
       .request = {.tenant = tenant.name, .user = "trace", .model = "mock", .upstream = "mock"},
       .script = std::move(trace.arrivals)});
}

Plan makePlan(const SimulateOptions& options, std::ostream& err) {
  Scenario scenario = chooseScenario(options);
  if (!options.scenario.empty() && !options.config.empty()) replacePolicy(scenario, options.config);
  Plan plan{options.variant.empty() ? scenario.own() : scenario.variant(options.variant)};
  if (!plan.setup.sources.empty()) {
    plan.warmUp = scenario.warmUp;
    plan.length = scenario.duration.value_or(kDefaultLength);
  }
  for (const std::string& trace : options.traces) {
    addTrace(plan, trace, options.scenario.empty() && options.config.empty(), err);
  }
  if (plan.setup.sources.empty()) {
    throw Error(scenario.name +
                " has no traffic: add a [traffic.NAME] table, or --trace TENANT=FILE");
  }
  return plan;
}

}  // namespace

void simulateCommand(const SimulateOptions& options, std::ostream& out, std::ostream& err) {
  const Plan plan = makePlan(options, err);
  Simulation simulation(plan.setup, options.seed, plan.warmUp,
                        plan.start.value_or(kSimulatedStart));
  Time toldAt = realNow();
  for (int step = 1; step <= kProgressSteps; ++step) {
    simulation.runUntil((plan.warmUp + plan.length) * step / kProgressSteps - plan.warmUp);
    if (realNow() - toldAt < kProgressEvery) continue;
    toldAt = realNow();
    err << fmt::format("Simulating: {}% of {}\n", 100 * step / kProgressSteps,
                       formatDuration(plan.warmUp + plan.length))
        << std::flush;
  }
  simulation.finish();

  const Report report = simulation.takeReport();
  if (options.json) {
    out << toJsonText(parseJson(toJson(report)), JsonLayout::Indented) << '\n';
  } else {
    out << toText(report);
  }
}

}  // namespace sluice::sim
