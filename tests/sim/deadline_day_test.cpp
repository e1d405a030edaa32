#include "sim/simulation.hpp"
#include "support/catch.hpp"

namespace sluice::sim {
namespace {

/// The ramp is over by then, and the queue has filled.
constexpr Duration kOverloadedFrom = 35s;

/// Checks request by request what a report only adds up.
struct DeadlineAudit final : Observer {
  void onDecision(const Decision& decision) override {
    if (decision.verdict == Verdict::Queued) return;
    const Request& request = decision.request;
    if (decision.waited() > decision.policy->queue.lanes[indexOf(decision.priority)].maxWait) {
      ++overdue;
    }
    if (request.user.starts_with("scraper") && decision.verdict == Verdict::Admitted) {
      scraperArrivals[request.user].push_back(decision.arrivedAt);
    }
    if (request.user.starts_with("pdf")) {
      const bool canFit = request.inputTokens + *request.maxOutput <= 20'000;
      ++(canFit ? fittingPdfs : hugePdfs)[statusOf(decision.reason)];
    }
    if (decision.reason == Reason::WaitTooLong && decision.retryAfter != 15s) ++otherRetryAfter;
  }
  void onSettlement(const Decision&, const Settlement&) override {}

  std::int64_t overdue = 0;
  std::int64_t otherRetryAfter = 0;
  std::map<std::string, std::vector<Time>> scraperArrivals;
  std::map<int, std::int64_t> fittingPdfs;  ///< by status
  std::map<int, std::int64_t> hugePdfs;
};

double fraction(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

TEST_CASE("on deadline day the GPUs stay full, refusals are prompt, and nobody is crowded out") {
  const auto seed = GENERATE(range<std::uint64_t>(1, 4));
  CAPTURE(seed);
  const auto scenario = loadScenario("deadline-day");
  DeadlineAudit audit;
  Simulation run(scenario->own(), seed, scenario->warmUp);
  run.world().engine().addObserver(audit);
  run.runUntil(kOverloadedFrom);
  run.takeReport();
  run.runUntil(*scenario->duration);
  Report report = run.takeReport();
  Summary& total = report.total;

  const Summary& chatbot = report.tenants.at("scholarships");
  CHECK(static_cast<double>(chatbot.offered - chatbot.retries) / toSeconds(report.elapsed) ==
        Approx(900).epsilon(0.02));
  CHECK(total.slotSeconds >= 0.99 * 1200 * toSeconds(report.elapsed));
  CHECK(fraction(total.refusedAtOnce, total.refused) >= 0.99);
  CHECK(fraction(total.refusedByReason["queue_timeout"], total.queued) <= 0.02);
  CHECK(audit.overdue == 0);
  CHECK(audit.otherRetryAfter == 0);
  const Summary& helpdesk = report.tenants.at("helpdesk");
  CHECK(fraction(helpdesk.refused, helpdesk.offered) <= 0.001);
  CHECK(report.tenants.at("batch").slotSeconds >= 0.04 * total.slotSeconds);
  CHECK(report.peakKvLoad < 1);

  REQUIRE(audit.scraperArrivals.size() == 5);
  for (auto& [scraper, times] : audit.scraperArrivals) {
    std::ranges::sort(times);
    CHECK(times.size() >= 30);
    for (std::size_t i = 30; i < times.size(); ++i) CHECK(times[i] - times[i - 30] >= 1min);
  }
  CHECK(audit.hugePdfs.size() == 1);
  CHECK(audit.hugePdfs[413] > 100);
  CHECK(audit.fittingPdfs[413] == 0);
  CHECK(audit.fittingPdfs[429] > audit.fittingPdfs[200]);

  run.finish();
  CHECK(run.world().engine().openRequests() == 0);
  CHECK(run.world().mock().running() == 0);
}

TEST_CASE("with no limits, deadline day overfills the KV cache and almost nobody is answered") {
  const auto seed = GENERATE(range<std::uint64_t>(1, 4));
  CAPTURE(seed);
  const auto scenario = loadScenario("deadline-day");
  Simulation run(scenario->variant("no-limits"), seed, scenario->warmUp);
  run.runUntil(50s);
  run.takeReport();
  run.runUntil(60s);
  const Report report = run.takeReport();
  CHECK(report.peakKvLoad > 5);
  CHECK(report.total.refused == 0);
  CHECK(fraction(report.total.answered, report.total.offered) < 0.03);
}

}  // namespace
}  // namespace sluice::sim
