#include <sstream>

#include <boost/json/parse.hpp>

#include "sim/command.hpp"
#include "sim/simulation.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace sluice::sim {
namespace {

struct Printed {
  explicit Printed(const SimulateOptions& options) {
    std::ostringstream outStream;
    std::ostringstream errStream;
    simulateCommand(options, outStream, errStream);
    out = outStream.str();
    err = errStream.str();
  }

  double figure(const std::string& pointer) const {
    return boost::json::parse(out).at_pointer(pointer).to_number<double>();
  }

  std::string out;
  std::string err;
};

Summary totalOf(const std::string& tables) {
  const Scenario scenario = readScenario({"version = 1\n[tenants.app]\n" + tables, "test"});
  Simulation run(scenario.own(), kDefaultSeed);
  run.runUntil(100s);
  run.finish();
  CHECK(run.world().engine().openRequests() == 0);
  CHECK(run.world().mock().running() == 0);
  const Summary total = run.takeReport().total;
  CHECK(total.offered == total.admitted + total.refused + total.abandoned);
  CHECK(total.offered - total.retries == total.answered + total.unanswered);
  return total;
}

constexpr std::string_view kThreeRows = "time_s,input,output\n0,100,10\n0.5,200,20\n1,300,30\n";

TEST_CASE("a seed gives the same run again, and another seed another") {
  const auto run = [](std::uint64_t seed) {
    return Printed({.scenario = "multi-tier", .seed = seed}).out;
  };
  CHECK(run(1) == run(1));
  CHECK(run(1) != run(2));
  CHECK_THAT(run(1), hasText("Limited by") && hasText("  chatters"));
}

TEST_CASE("a trace with no config has no limits, and its sums are the file's") {
  const test::TempDir dir;
  const Printed run({.traces = {"a=" + dir.write("a.csv", kThreeRows).string()}, .json = true});
  CHECK(run.figure("/tenants/a/offered") == 3);
  CHECK(run.figure("/tenants/a/admitted") == 3);
  CHECK(run.figure("/tenants/a/refused") == 0);
  CHECK(run.figure("/tenants/a/input_tokens") == 600);
  CHECK(run.figure("/tenants/a/output_tokens") == 60);
  CHECK(run.figure("/tenants/a/wait_p99_ms") == 0);
}

TEST_CASE("a trace meets its tenant's limits, and only admitted tokens are counted") {
  const test::TempDir dir;
  const std::string trace = dir.write("a.csv", kThreeRows);
  const std::string config = dir.write("c.toml", R"(version = 1
    tenants.acme.limits.rpm = { per = "user", requests = "2/min" })");
  const Printed run({.config = config, .traces = {"acme=" + trace}, .json = true});
  CHECK(run.figure("/tenants/acme/refused_by_limit/rpm") == 1);
  CHECK(run.figure("/tenants/acme/input_tokens") == 300);
  CHECK_THAT(run.err, hasText("no user column"));

  CHECK_THROWS_WITH(Printed({.config = config, .traces = {"acmi=" + trace}}), hasText("\"acme\""));
  CHECK_THROWS_WITH(Printed({.config = config, .traces = {trace}}), hasText("TENANT=FILE"));
  CHECK_THROWS_WITH(Printed({.config = config}), hasText("has no traffic"));
}

TEST_CASE("--config puts a scenario's traffic under another policy") {
  const test::TempDir dir;
  const std::string open = dir.write("open.toml", "version = 1\n[tenants.app]");
  const Printed run({.scenario = "multi-tier", .config = open, .json = true});
  CHECK(run.figure("/tenants/app/refused") == 0);
  CHECK(run.figure("/tenants/app/offered") ==
        Printed({.scenario = "multi-tier", .json = true}).figure("/tenants/app/offered"));
  CHECK_THROWS_WITH(Printed({.scenario = "algorithms", .config = open}),
                    hasText("no tenant \"log\""));
}

TEST_CASE("arrivals keep their rate, and lengths their distribution") {
  const Summary total = totalOf(R"([traffic.app]
    rate = "50/s"
    input = { min = 100, max = 300 }
    output = { median = 100, p95 = 228 })");
  CHECK(total.offered == Approx(5000).epsilon(0.05));
  CHECK(total.inputTokens / total.admitted == Approx(200).epsilon(0.02));
  // The mean of a log-normal is its median times exp(sigma² / 2), and here sigma is a half.
  CHECK(total.outputTokens / total.admitted == Approx(113).epsilon(0.03));
}

TEST_CASE("clients give up in the queue and mid-reply, and pay for what they saw") {
  const Summary total = totalOf(R"(limits.slots = { concurrency = 1 }
    [traffic.app]
    script = [{ at = "0s", input = 10, output = 1000 }]
    patience = "2s"
    [traffic.second]
    tenant = "app"
    script = [{ at = "0.5s" }]
    patience = "1s")");
  CHECK(total.admitted == 1);
  CHECK(total.abandoned == 1);
  CHECK(total.outputTokens == Approx(100).margin(1));
  CHECK(total.slotSeconds == Approx(2));
}

TEST_CASE("workers keep exactly their number of requests open") {
  const Summary total = totalOf("[traffic.app]\nworkers = 5\noutput = 50\nstart = '50s'");
  CHECK(total.slotSeconds == Approx(5 * 50).epsilon(0.03));
}

TEST_CASE("faults and hang-ups leave nothing held, and retries recover most of them") {
  const Summary total = totalOf(R"(limits.slots = { concurrency = 60 }
    [mock]
    error_rate = 0.05
    overload_rate = 0.01
    retry_after = "200ms"
    cut_rate = 0.05
    [traffic.app]
    rate = "10/s"
    retries = 3
    retry = "back-off"
    hang_ups = 0.05)");
  CHECK(total.retries > 60);
  CHECK(total.unanswered > 5);
  CHECK(total.unanswered < 50);
}

}  // namespace
}  // namespace sluice::sim
