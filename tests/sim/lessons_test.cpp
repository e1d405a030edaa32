#include "sim/simulation.hpp"
#include "support/catch.hpp"

namespace sluice::sim {
namespace {

/// A shipped scenario, read off in stretches.
class Lesson {
public:
  Lesson(std::string_view name, std::uint64_t seed, std::string_view variant = "own")
      : scenario_(loadScenario(name)), run_(scenario_->variant(variant), seed, scenario_->warmUp) {}

  Report between(Duration from, Duration to) {
    run_.runUntil(from);
    run_.takeReport();
    run_.runUntil(to);
    return run_.takeReport();
  }

  Report whole() {
    run_.runUntil(*scenario_->duration);
    run_.finish();
    return run_.takeReport();
  }

  const Gauges& gauges() { return run_.world().traffic().front().gauges(); }

private:
  ScenarioPtr scenario_;
  Simulation run_;
};

using ByLimit = std::map<std::string, std::int64_t>;

double refusedShareOf(const Summary& summary) {
  return static_cast<double>(summary.refused) / static_cast<double>(summary.offered);
}

#define ON_SEVERAL_SEEDS                                  \
  const auto seed = GENERATE(range<std::uint64_t>(1, 5)); \
  CAPTURE(seed)

TEST_CASE("eleventh-request: reserve, refund, refuse, and a retry that passes") {
  ON_SEVERAL_SEEDS;
  Lesson lesson("eleventh-request", seed);
  CHECK(lesson.between(0s, 18s).total.answered == 1);
  CHECK(lesson.gauges().reserved.value == 9500);
  CHECK(lesson.gauges().refunded.value == 7980);

  const Summary burst = lesson.between(18s, 29s).total;
  CHECK(burst.admitted == 10);
  CHECK(lesson.gauges().reserved.value == 1900);
  CHECK(burst.refusedByLimit == ByLimit{{"user-tpm", 1}});
  CHECK(lesson.gauges().retryAfter.value == 3);

  const Summary rest = lesson.between(29s, 80s).total;
  CHECK(rest.retries == 1);
  CHECK(rest.refused == 0);
  CHECK(rest.answered == 11);
}

TEST_CASE("multi-tier: each limit refuses in its turn, and only those that it is for") {
  ON_SEVERAL_SEEDS;
  Lesson lesson("multi-tier", seed);
  const auto onlyRefuser = [](const Report& report, const char* source, const char* limit) {
    CHECK(refusedShareOf(report.sources.at(source)) > 0.3);
    CHECK(report.total.refusedByLimit == ByLimit{{limit, report.sources.at(source).refused}});
  };
  CHECK(lesson.between(0s, 12s).total.refused == 0);
  onlyRefuser(lesson.between(16s, 36s), "eager", "per-user");
  onlyRefuser(lesson.between(42s, 62s), "chatters", "chat");
  const Report crowded = lesson.between(70s, 86s);
  onlyRefuser(crowded, "crowd", "global");
  CHECK(crowded.total.admitted == Approx(160).margin(6));
}

TEST_CASE("algorithms: alike from rest and in the long run, unlike on a second burst") {
  ON_SEVERAL_SEEDS;
  Lesson lesson("algorithms", seed);
  const auto admitted = [&](Duration from, Duration to) {
    const auto tenants = lesson.between(from, to).tenants;
    return std::vector{tenants.at("bucket").admitted, tenants.at("counter").admitted,
                       tenants.at("log").admitted};
  };
  CHECK(admitted(0s, 20s) == std::vector<std::int64_t>{20, 20, 20});
  CHECK(admitted(20s, 40s) == std::vector<std::int64_t>{15, 5, 0});
  for (const std::int64_t count : admitted(60s, 100s)) CHECK(count == Approx(40).margin(3));
}

TEST_CASE("noisy-neighbour: counting requests starves chat, and counting tokens does not") {
  ON_SEVERAL_SEEDS;
  const Report requests = Lesson("noisy-neighbour", seed, "requests-only").between(45s, 90s);
  CHECK(requests.total.refused == 0);
  CHECK(requests.tenants.at("chat").answered < requests.tenants.at("chat").offered / 10);

  const Report tokens = Lesson("noisy-neighbour", seed).between(45s, 90s);
  CHECK(tokens.tenants.at("chat").unanswered == 0);
  CHECK(tokens.tenants.at("chat").firstTokenP95.value() < 1s);
  CHECK(refusedShareOf(tokens.tenants.at("research")) > 0.5);
  CHECK(tokens.tenants.at("research").answered > requests.tenants.at("research").answered);
}

TEST_CASE("batch-and-interactive: people go first, and batch work fills the gaps") {
  ON_SEVERAL_SEEDS;
  Lesson lesson("batch-and-interactive", seed);
  const Report calm = lesson.between(0s, 14s);
  const Report rush = lesson.between(40s, 64s);
  for (const Report& report : {calm, rush}) {
    CHECK(report.total.slotSeconds > 0.99 * 200 * toSeconds(report.elapsed));
    CHECK(report.tenants.at("people").refused == 0);
    CHECK(report.tenants.at("people").waitP95.value() < 1500ms);
  }
  CHECK(calm.tenants.at("batch").slotSeconds > 0.7 * calm.total.slotSeconds);
  CHECK(rush.tenants.at("batch").slotSeconds < 0.3 * rush.total.slotSeconds);
  CHECK(rush.tenants.at("batch").answered > 0);

  const Report equals = Lesson("batch-and-interactive", seed, "equals").between(40s, 64s);
  CHECK(refusedShareOf(equals.tenants.at("people")) > 0.2);
}

TEST_CASE("retry-storm: obeying Retry-After takes fewer requests and gets more answers") {
  ON_SEVERAL_SEEDS;
  const Summary obeying = Lesson("retry-storm", seed).whole().total;
  const Summary storming = Lesson("retry-storm", seed, "at-once").whole().total;
  CHECK(obeying.offered - obeying.retries == storming.offered - storming.retries);
  CHECK(storming.retries > 3 * obeying.retries);
  CHECK(storming.unanswered > 500);
  CHECK(obeying.unanswered < 5);
}

TEST_CASE("runaway-agent: the loop stops at its budget, and nobody else notices") {
  ON_SEVERAL_SEEDS;
  const Report capped = Lesson("runaway-agent", seed).whole();
  const Summary& agent = capped.sources.at("agent");
  CHECK(agent.nanoUsd <= 10 * kNanosPerUsd);
  CHECK(agent.nanoUsd > 9 * kNanosPerUsd);
  CHECK(agent.refusedByLimit == ByLimit{{"budget", agent.refused}});
  CHECK(capped.sources.at("colleagues").refused == 0);
  CHECK(Lesson("runaway-agent", seed, "no-limits").whole().sources.at("agent").nanoUsd >
        20 * kNanosPerUsd);
}

TEST_CASE("the demo throttles a tenant in its first ten seconds, and its GPUs are scarce") {
  const Report start = Lesson("demo", kDefaultSeed).between(0s, 10s);
  CHECK(refusedShareOf(start.tenants.at("scholarships")) > 0.1);
  CHECK(start.tenants.at("helpdesk").refused == 0);
  CHECK(start.tenants.at("nightly-index").waitP50.value() > 1s);
  CHECK(start.total.slotSeconds > 0.99 * 600 * 10);
}

}  // namespace
}  // namespace sluice::sim
