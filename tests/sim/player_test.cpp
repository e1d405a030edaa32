#include "sim/player/player.hpp"

#include "sim/world.hpp"
#include "support/catch.hpp"

namespace sluice::sim {
namespace {

/// A player whose real time is virtual too.
struct Theatre {
  explicit Theatre(const ScenarioPtr& scenario)
      : sandbox(scenario->config.policy, clock.now()), player(scenario, clock, sandbox.engine) {
    player.warmUp();
  }

  std::string caption() const {
    std::string text;
    for (const Span& span : player.view().caption) text += span.text;
    return text;
  }

  double score(std::size_t index, std::size_t side = 0) const {
    return player.view().sides.at(side).scorecard.at(index).value();
  }

  VirtualScheduler real{Time(1'800'000'007s)};
  PlayClock clock{real, real.now()};
  Sandbox sandbox;
  Player player;
};

ScenarioPtr steadyScenario() {
  return std::make_shared<Scenario>(readScenario({R"(version = 1
    tenants.app.limits.rps = { requests = "10/s" }
    traffic.app = { rate = "2/s", users = 100, output = 50 }
    [scenario]
    window = "10s"
    scorecard = [
      { label = "a", figure = "offered" }, { label = "b", figure = "offered_rate" },
      { label = "c", figure = "refused" }, { label = "d", figure = "answer_p95" }]
    [[captions]]
    text = "Calm."
    [[captions]]
    at = "5s"
    when = "refused_share > 0.1"
    text = "{admitted_rate} admitted, against {no-limits:admitted_rate}."
  )",
                                                  "steady"}));
}

TEST_CASE("the playable clock follows real time at its speed, and tasks see their own instant") {
  VirtualScheduler real(Time{});
  PlayClock clock(real, Time(100s));
  std::optional<Time> ranAt;
  clock.after(31s, [&] { ranAt = clock.now(); });
  real.runFor(1s);
  CHECK(clock.now() == Time(101s));
  clock.setPaused(true);
  real.runFor(1min);
  CHECK(clock.now() == Time(101s));
  clock.setSpeed(1000);
  clock.setPaused(false);
  real.runFor(499ms);
  CHECK_FALSE(ranAt);
  real.runFor(501ms);
  CHECK(ranAt == Time(131s));
  CHECK(clock.now() == Time(161s));
}

TEST_CASE("a scenario gives the same figures at any speed, and stops at its end") {
  const auto finalScores = [](double speed) {
    Theatre theatre(loadScenario("multi-tier"));
    theatre.player.setSpeed(speed);
    theatre.real.runFor(5min);
    const PlayerView view = theatre.player.view();
    CHECK(view.paused);
    CHECK(view.finished());
    CHECK(view.position < 101s);
    return view.sides.front().scorecard;
  };
  CHECK(finalScores(0.5) == finalScores(60));
}

TEST_CASE("a real request sets the player going at 1×") {
  Theatre theatre(steadyScenario());
  theatre.player.setSpeed(10);
  theatre.player.setPaused(true);
  theatre.player.onRealRequest();
  theatre.real.runFor(2s);
  CHECK(theatre.player.view().position == 2s);
}

TEST_CASE("captions follow a slider, with figures from the run") {
  Theatre theatre(steadyScenario());
  theatre.real.runFor(20s);
  CHECK(theatre.caption() == "Calm.");
  theatre.player.setSlider(0, 40);
  theatre.real.runFor(20s);
  CHECK(theatre.player.view().sliders.at(0).value == 40);
  CHECK(theatre.score(1) == Approx(40).epsilon(0.15));
  CHECK(theatre.caption() ==
        "10/s admitted, against " + formatFigure(Scale::PerSecond, theatre.score(1)) + ".");
  theatre.player.setSlider(0, 0);
  theatre.real.runFor(20s);
  CHECK(theatre.caption() == "Calm.");
}

TEST_CASE("spikes, scrapers and a slow backend reach every variant alike") {
  Theatre theatre(steadyScenario());
  theatre.real.runFor(10s);
  const double usualAnswer = theatre.score(3);
  theatre.player.addSpike();
  theatre.real.runFor(10s);
  CHECK(theatre.score(1) > 4);
  for (int i = 0; i < 5; ++i) theatre.player.addScraper();
  CHECK(theatre.player.view().sliders.size() == 4);
  theatre.player.setSlider(3, 20);
  theatre.player.setSlowBackend(true);
  theatre.real.runFor(20s);
  CHECK(theatre.score(0) == theatre.score(0, 1));
  CHECK(theatre.score(2) > 100);
  CHECK(theatre.score(2, 1) == 0);
  CHECK(theatre.score(3) > 2.5 * usualAnswer);
  CHECK(theatre.score(3, 1) > 2.5 * usualAnswer);
}

TEST_CASE("the client pane counts down after a refusal, retries once, and streams the answer") {
  using enum ClientView::State;
  Theatre theatre(loadScenario("eleventh-request"));
  const auto client = [&] { return theatre.player.view().client; };
  theatre.real.runFor(31s);
  theatre.player.ask("Why is the sky blue?");
  CHECK(client().state == WillRetry);
  CHECK(client().wire == "429, rate_limit, Retry-After: 6");
  theatre.real.runFor(client().retryWait + 2s);
  CHECK(client().state == Streaming);
  CHECK(client().retried);
  CHECK_THAT(client().reply, hasText("Plants use") && !hasText("oxygen"));
  theatre.real.runFor(5s);
  CHECK(client().state == Answered);
  CHECK(client().question == "Why is the sky blue?");
  CHECK(client().reply == theatre.player.view().scenario->client.answer);
}

TEST_CASE("every caption of every lesson is shown, with no figure missing") {
  for (const auto& [name, text] : shippedScenarios().subspan(1)) {
    CAPTURE(name);
    const auto scenario = loadScenario(name);
    Theatre theatre(scenario);
    std::map<std::string, Duration> shownFor;
    while (!theatre.player.view().finished()) {
      theatre.real.runFor(1s);
      shownFor[theatre.player.view().caption.front().text] += 1s;
      CHECK_THAT(theatre.caption(), !hasText("–"));
    }
    CHECK(shownFor.size() == scenario->captions.size());
    for (const auto& [opening, length] : shownFor) {
      CAPTURE(opening);
      CHECK(length >= 7s);
    }
  }
}

}  // namespace
}  // namespace sluice::sim
