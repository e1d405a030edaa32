#include "sim/what_if/preview.hpp"

#include <fmt/format.h>

#include "recording.hpp"
#include "sim/what_if/suggest.hpp"
#include "support/catch.hpp"

namespace sluice::sim {
namespace {

/// Two tenants on scarce slots, one of them with a limit on each user and clients that retry.
/// The backend keeps its pace under any load, since a replay cannot foresee a change in that.
Scenario crowdedGateway(int slots, std::string_view userLimit, int weight = 1) {
  return readScenario({fmt::format(R"(version = 1
    mock.batch = 1_000_000
    limits.gpu = {{ concurrency = {} }}
    tenants.web.limits.user = {{ per = "user", {} }}
    tenants.web.weight = {}
    tenants.jobs.limits.budget = {{ tokens = "1000M/day" }}
    traffic.web = {{ rate = "15/s", users = 40, max_tokens = 400, retries = 1 }}
    traffic.jobs = {{ rate = "10/s", max_tokens = 400 }}
  )",
                                   slots, userLimit, weight),
                       "crowded"});
}

constexpr std::string_view kTight = R"(tokens = "15k/min")";
constexpr std::string_view kLoose = R"(tokens = "500k/min")";

telemetry::ArrivalWindow recordOf(const Scenario& scenario, std::uint64_t seed = kDefaultSeed) {
  return Recording(scenario.own(), seed).until(240s, 180s);
}

Preview previewOf(const telemetry::ArrivalWindow& window, const Scenario& current,
                  const Scenario& draft) {
  return preview(window, current.config.policy, draft.config.policy).value();
}

TEST_CASE("a replay matches what happened, and predicts what a change really does") {
  const auto seed = GENERATE(range<std::uint64_t>(1, 3));
  const auto [current, draft] = GENERATE(table<Scenario, Scenario>({
      {crowdedGateway(500, kTight), crowdedGateway(500, R"(tokens = "19k/min")")},
      {crowdedGateway(60, kLoose), crowdedGateway(80, kLoose)},
  }));
  CAPTURE(seed);
  const Comparison predicted = previewOf(recordOf(current, seed), current, draft).total.value();
  const Effect seen = previewOf(recordOf(draft, seed), draft, draft).total.value().real;

  CHECK(predicted.real.refusedShare() > seen.refusedShare() + 0.05);
  CHECK(predicted.current.refusedShare() == Approx(predicted.real.refusedShare()).margin(0.01));
  CHECK(predicted.draft.refusedShare() == Approx(seen.refusedShare()).margin(0.02));
  CHECK(predicted.draft.tokens == Approx(seen.tokens).epsilon(0.04));
}

TEST_CASE("retries are not new demand, whether or not they say what they are") {
  const Scenario gateway = crowdedGateway(500, kTight);
  auto window = recordOf(gateway);
  const auto flagged = std::ranges::count_if(window.arrivals, [&](const auto& arrival) {
    return arrival.request.isRetry && arrival.at >= window.from;
  });
  REQUIRE(flagged > 500);
  CHECK(previewOf(window, gateway, gateway).retries == Approx(flagged).epsilon(0.02));
  for (auto& arrival : window.arrivals) arrival.request.isRetry = false;
  const Preview unflagged = previewOf(window, gateway, gateway);
  CHECK(unflagged.retries == Approx(flagged).epsilon(0.05));
  CHECK(unflagged.total.value().current.requests == Approx(25 * 180).epsilon(0.05));
}

TEST_CASE("a load test that sends one request again and again is not taken for retries") {
  const Scenario gateway = readScenario({R"(version = 1
    tenants.app.limits.rps = { requests = "5/s" }
    traffic.app = { rate = "10/s", input = 100, max_tokens = 10 })",
                                         "load"});
  const Preview result = previewOf(recordOf(gateway), gateway, gateway);
  CHECK(result.retries == 0);
  CHECK(result.total.value().current.refusedShare() == Approx(0.5).margin(0.05));
}

TEST_CASE("a replay starts from the balances at the window's start") {
  const Scenario gateway = crowdedGateway(500, kTight);
  auto window = recordOf(gateway);
  const auto refused = [&] {
    return previewOf(window, gateway, gateway).total.value().current.refused;
  };
  const std::int64_t fromBalances = refused();
  window.balances.clear();
  CHECK(refused() < fromBalances - 100);
}

TEST_CASE("those who lose come first") {
  const Scenario current = crowdedGateway(60, kLoose);
  const Preview result = previewOf(recordOf(current), current, crowdedGateway(60, kLoose, 4));
  REQUIRE(result.tenants.size() == 2);
  CHECK(result.tenants[0].tenant == "jobs");
  CHECK(result.tenants[0].loses);
  CHECK_FALSE(result.tenants[1].loses);
  CHECK_THAT(toText(result), hasText("loses") && hasText("are estimates") && hasText("last 3 min"));
}

TEST_CASE("Suggest finds the smallest value that refuses under the share, for a shadow limit too") {
  const Scenario watching = crowdedGateway(500, R"(tokens = "1M/min", mode = "shadow")");
  const auto window = recordOf(watching);
  const Suggestion found = suggest(window, watching.config.policy, {"web", "user"}).value();
  REQUIRE(found.best);
  CHECK(std::ranges::is_sorted(found.curve, {}, &Candidate::amount));
  CHECK(found.curve.size() >= 6);

  const auto reallyRefused = [](std::int64_t amount) {
    const Scenario enforcing = crowdedGateway(500, fmt::format(R"(tokens = "{}/min")", amount));
    const Preview result = previewOf(recordOf(enforcing), enforcing, enforcing);
    return std::ranges::find(result.tenants, "web", &Comparison::tenant)->real.refusedShare();
  };
  CHECK(found.best->refusedShare < 0.01);
  const auto best = std::ranges::find(found.curve, found.best->amount, &Candidate::amount);
  CHECK(best[-1].amount == best->amount - 1000);
  CHECK(best[-1].refusedShare >= 0.01);
  CHECK(reallyRefused(best->amount) < 0.03);
  CHECK(reallyRefused(best->amount * 3 / 4) > 0.03);
}

TEST_CASE("Suggest sizes a global concurrency limit") {
  const Scenario gateway = crowdedGateway(20, kLoose);
  const Suggestion found = suggest(recordOf(gateway), gateway.config.policy, {"", "gpu"}).value();
  const auto reallyRefused = [](std::int64_t slots) {
    const Scenario sized = crowdedGateway(static_cast<int>(slots), kLoose);
    return previewOf(recordOf(sized), sized, sized).total.value().real.refusedShare();
  };
  CHECK(reallyRefused(found.best.value().amount) < 0.02);
  CHECK(reallyRefused(found.best.value().amount * 4 / 5) > SuggestQuery().share);
}

TEST_CASE("there is a message and no number for little traffic or a long period") {
  const Scenario gateway = crowdedGateway(500, kTight);
  const PolicyPtr& policy = gateway.config.policy;
  const auto window = recordOf(gateway);
  const Preview daily = previewOf(window, gateway, crowdedGateway(500, R"(tokens = "1M/day")"));
  CHECK_FALSE(daily.total);
  CHECK_THAT(toText(daily), hasText("No number: user counts over"));
  CHECK_THAT(suggest(window, policy, {"jobs", "budget"}).value().message, hasText("No number"));
  CHECK_THROWS_WITH(suggest(window, policy, {"jobs", "user"}), hasText("jobs has no limit"));

  const telemetry::ArrivalWindow quiet{window.from, window.to};
  CHECK_THAT(previewOf(quiet, gateway, gateway).message, hasText("Too little"));
  const Suggestion none = suggest(quiet, policy, {"", "gpu"}).value();
  CHECK_FALSE(none.best);
  CHECK_THAT(none.message, hasText("Too little"));

  std::stop_source newerDraft;
  newerDraft.request_stop();
  CHECK_FALSE(preview(window, policy, policy, newerDraft.get_token()));
  CHECK_FALSE(suggest(window, policy, {"", "gpu"}, newerDraft.get_token()));
}

}  // namespace
}  // namespace sluice::sim
