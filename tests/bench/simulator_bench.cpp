// The simulator and what-if, in CPU time on one core: speed, how it scales, and deadline day.

#include <ctime>

#include <fmt/format.h>

#include "sim/recording.hpp"
#include "sim/what_if/preview.hpp"
#include "sim/what_if/suggest.hpp"

using namespace sluice;
using namespace sluice::sim;

namespace {

template <class Work>
double cpuSecondsOf(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// About 1,000 requests a second for each `load`, nearly all of which wait for a slot and get one.
Scenario busyGateway(int tenants, int load, std::string_view userTokens = "20k/min") {
  std::string toml = fmt::format(R"(version = 1
    limits.gpu = {{ concurrency = {} }}
    mock = {{ batch = 1_000_000, kv_tokens = 1_000_000_000 }}
    [plans.all.limits]
    user-rpm = {{ per = "user", requests = "30/min" }}
    user-tpm = {{ per = "user", tokens = "{}" }}
  )",
                                 3600 * load, userTokens);
  for (int i = 0; i < tenants; ++i) {
    toml += fmt::format(R"([tenants.t{0}]
      plan = "all"
      [traffic.t{0}]
      rate = "{1}/min"
      users = {2}
      max_tokens = 400
      patience = "60s"
    )",
                        i, 60'000 * load / tenants, 10'000 * load / tenants);
  }
  return readScenario({toml, "busy"});
}

void measureSimulator(int tenants, int load, Duration length) {
  const Scenario scenario = busyGateway(tenants, load);
  Summary total;
  const double seconds = cpuSecondsOf([&] {
    Simulation run(scenario.own(), kDefaultSeed);
    run.runUntil(length);
    run.finish();
    total = run.takeReport().total;
  });
  fmt::print("{:>7} {:>9} {:>9} {:>9} {:>7.2f} {:>12.0f}\n", tenants, total.offered, total.admitted,
             total.queued, seconds, static_cast<double>(total.admitted) / seconds);
}

void measureWhatIf() {
  const Scenario current = busyGateway(10, 1);
  const auto window = Recording(current.own(), kDefaultSeed).until(130s, 100s);
  const PolicyPtr& policy = current.config.policy;
  const PolicyPtr draft = busyGateway(10, 1, "5k/min").config.policy;
  fmt::print("\nOn {} arrivals\n", window.arrivals.size());
  fmt::print("preview: {:.2f} s\n", cpuSecondsOf([&] { preview(window, policy, draft); }));
  for (const SuggestQuery& query :
       {SuggestQuery{"t0", "user-tpm"}, {"", "user-tpm"}, {"", "gpu"}}) {
    Suggestion found;
    const double seconds = cpuSecondsOf([&] { found = suggest(window, policy, query).value(); });
    fmt::print("suggest for {}: {:.2f} s, {} values tried. {}\n",
               query.tenant.empty() ? "all" : query.tenant, seconds, found.curve.size(),
               found.message);
  }
}

void measureDeadlineDay() {
  const auto scenario = loadScenario("deadline-day");
  const auto percent = [](auto part, auto whole) {
    return 100 * static_cast<double>(part) / static_cast<double>(whole);
  };
  fmt::print(
      "\nDeadline day, from 35 s on\nseed  slots busy  immediate  timed out  helpdesk refused  "
      "batch share\n");
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    Simulation run(scenario->own(), seed, scenario->warmUp);
    run.runUntil(35s);
    run.takeReport();
    run.runUntil(*scenario->duration);
    Report report = run.takeReport();
    Summary& total = report.total;
    fmt::print("{:>4} {:>10.2f}% {:>9.2f}% {:>9.2f}% {:>16.2f}% {:>11.2f}%\n", seed,
               percent(total.slotSeconds, 1200 * toSeconds(report.elapsed)),
               percent(total.refusedAtOnce, total.refused),
               percent(total.refusedByReason["queue_timeout"], total.queued),
               percent(report.tenants["helpdesk"].refused, report.tenants["helpdesk"].offered),
               percent(report.tenants["batch"].slotSeconds, total.slotSeconds));
  }
}

}  // namespace

int main() {
  fmt::print("tenants   offered  admitted    queued   CPU s   admitted/s\n");
  measureSimulator(10, 1, 100s);
  measureSimulator(10, 1, 1000s);
  measureSimulator(100, 1, 100s);
  measureSimulator(1000, 1, 100s);
  measureSimulator(100, 10, 100s);
  measureSimulator(1000, 10, 100s);
  measureWhatIf();
  measureDeadlineDay();
}
