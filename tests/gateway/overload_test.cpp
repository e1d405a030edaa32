#include <algorithm>

#include <fmt/format.h>

#include "rig.hpp"
#include "sim/simulation.hpp"

namespace sluice::test {

TEST_CASE("a short overload over real sockets agrees with its simulation") {
  // Eight slots of about half a second each serve 16 a second, and 40 arrive.
  constexpr int kRequests = 160;
  constexpr Duration kGap = 25ms;
  const Ask ask{.input = 20, .cap = 24};
  const sim::MockSettings mock{.output = sim::Lengths::exactly(24)};
  Rig rig({.tables = "[limits]\ngpu = { concurrency = 8 }\n[queue]\nmax_wait = '2s'",
           .upstream = "url = 'mock'",
           .realTime = true,
           .mock = mock});

  std::vector<Wire> wires;
  wires.reserve(kRequests);
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kRequests; ++i) {
    std::this_thread::sleep_until(start + i * kGap);
    wires.push_back(rig.open(ask));
  }
  const auto admitted =
      std::ranges::count_if(wires, [](Wire& w) { return w.read().status() == 200; });

  // The simulation gets the arrivals as they really were, however busy this machine is.
  std::vector<Decision> decisions = rig.decisions();
  std::ranges::sort(decisions, {}, &Decision::arrivedAt);
  sim::Source source{
      .name = "clients", .request = decisions.front().request, .output = mock.output};
  std::vector<Duration> waits;
  for (const Decision& decision : decisions) {
    source.script.push_back({decision.arrivedAt - decisions.front().arrivedAt, ask.input});
    if (decision.verdict == Verdict::Admitted) waits.push_back(decision.waited());
  }
  const sim::Setup setup{.policy = decisions.front().policy, .mock = mock, .sources = {source}};
  sim::Simulation simulation(setup, 1);
  simulation.runUntil(source.script.back().at + 1s);
  simulation.finish();
  const sim::Summary simulated = simulation.takeReport().total;

  std::ranges::sort(waits);
  const Duration median = waits.at(waits.size() / 2);
  const Duration nearLongest = waits.at(waits.size() * 95 / 100);
  INFO(fmt::format("real {} admitted, waits {} and {} s; simulated {}, {} and {} s", admitted,
                   toSeconds(median), toSeconds(nearLongest), simulated.admitted,
                   toSeconds(*simulated.waitP50), toSeconds(*simulated.waitP95)));
  REQUIRE(simulated.offered == kRequests);
  CHECK(admitted < kRequests * 3 / 4);
  CHECK(std::abs(admitted - simulated.admitted) <= kRequests / 16);
  CHECK(toSeconds(median) == Approx(toSeconds(*simulated.waitP50)).margin(0.3));
  CHECK(toSeconds(nearLongest) == Approx(toSeconds(*simulated.waitP95)).margin(0.3));
}

}  // namespace sluice::test
