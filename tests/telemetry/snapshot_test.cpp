#include <random>

#include "support/catch.hpp"
#include "telemetry/histogram.hpp"
#include "telemetry/merge.hpp"
#include "telemetry/watched.hpp"

namespace sluice::test {

using telemetry::Range;
using telemetry::TenantState;

TEST_CASE("our refusals, the upstream's 429s and its errors are counted apart") {
  Watched rig("[tenants.acme]\nlimits.rpm = { requests = '5/min' }");
  rig.serve(chat(), used(10, 4));
  rig.serve(chat(), {.ending = Ending::UpstreamError, .status = 429});
  rig.serve(chat(), {.ending = Ending::UpstreamError, .status = 500});
  rig.serve(chat(), {.ending = Ending::TimedOut, .status = 0});
  rig.serve(chat(), {.ending = Ending::Abandoned, .seen = Usage{0, 2}});
  rig.serve(chat());
  rig.serve(chat());

  const auto snapshot = rig.snapshot();
  const auto& counted = snapshot.total;
  CHECK(counted.offered == 7);
  CHECK(counted.admitted == 5);
  CHECK(counted.completed == 1);
  CHECK(counted.refused == 2);
  CHECK(counted.upstream429s == 1);
  CHECK(counted.upstreamErrors == 2);
  CHECK(counted.reservedTokens == 100);
  CHECK(counted.tokens() == 14 + 20 + 12);
  CHECK(snapshot.refusals == std::map<std::string, std::int64_t>{{"rate_limit", 2}});
  CHECK(rig.row().activity.lastMinute == counted);
}

TEST_CASE("a tenant's state follows its traffic, and names the limit") {
  Watched rig(R"(
    [tenants.acme.limits]
    rpm = { requests = '10/min' }
    slots = { concurrency = 20 }
    [tenants.off]
    suspended = true)");
  CHECK(rig.row().state == TenantState::Idle);
  CHECK(rig.row("off").state == TenantState::Suspended);
  CHECK_FALSE(rig.row().activity.waitP95);

  rig.serve(chat());
  CHECK(rig.row().state == TenantState::Ok);
  for (int i = 0; i < 8; ++i) rig.serve(chat());
  CHECK(rig.row().state == TenantState::NearLimit);
  for (int i = 0; i < 3; ++i) rig.serve(chat());
  CHECK(rig.row().state == TenantState::Throttled);
  CHECK(rig.row().limitedBy == "rpm");

  rig.wait(20s);
  CHECK(rig.row().state == TenantState::Ok);
  CHECK(rig.row().activity.lastMinute.refused == 2);
  rig.wait(41s);
  CHECK(rig.row().state == TenantState::Idle);
  CHECK(rig.row().activity.lastMinute == telemetry::Counters{});
  CHECK(rig.detail().total.refused == 2);
}

TEST_CASE("a level shows what is reserved, and then the refund") {
  Watched rig("[tenants.acme]\nlimits.tpm = { tokens = '20k/min' }");
  const Call& call = rig.send(chat(1500, 400));
  CHECK(rig.row().tokens->available == 18'100);
  CHECK(rig.row().tokens->reserved == 1900);
  CHECK_FALSE(rig.row().requests);
  rig.settle(call, used(1500, 20));
  CHECK(rig.row().tokens->available == 18'480);
  CHECK(rig.row().tokens->reserved == 0);
}

TEST_CASE("a queued request is offered once, and its wait is measured") {
  Watched rig("[limits]\ngpu = { concurrency = 1 }\n[tenants.acme]");
  const Call& first = rig.send(chat());
  rig.send(chat());
  rig.wait(3s);
  const auto waiting = rig.snapshot();
  const auto& lane = waiting.lanes[indexOf(Priority::Standard)];
  CHECK(waiting.total.offered == 2);
  CHECK(waiting.tenants[0].state == TenantState::Queued);
  CHECK(waiting.tenants[0].limitedBy == "gpu");
  REQUIRE(lane.tenants.size() == 1);
  CHECK(lane.tenants[0].oldestWait == 3s);
  CHECK(lane.tenants[0].received == 1);

  rig.settle(first);
  rig.wait(1s);
  const auto after = rig.snapshot();
  CHECK(after.total.offered == 2);
  CHECK(after.total.queued == 1);
  CHECK(after.activity.waitMedian == 0s);
  CHECK(toSeconds(*after.activity.waitP95) == Approx(3).epsilon(0.1));
}

TEST_CASE("a shadow limit counts what it would refuse") {
  Watched rig("[tenants.acme]\nlimits.rpm = { requests = '2/min', mode = 'shadow' }");
  for (int i = 0; i < 5; ++i) rig.serve(chat());
  CHECK(rig.row().activity.lastMinute.shadowRefused == 3);
  CHECK(rig.row().state == TenantState::Ok);
  CHECK(rig.detail().limits.at(0).shadowRefused == 3);
  CHECK(rig.find("outcome:shadow limit:rpm").size() == 3);
}

TEST_CASE("percentiles are within a tenth of the true ones") {
  std::mt19937 random(7);
  std::lognormal_distribution<double> seconds(0, 1.5);
  telemetry::Histogram histogram;
  std::vector<Duration> waits;
  for (int i = 0; i < 5000; ++i) histogram.add(waits.emplace_back(fromSeconds(seconds(random))));
  std::ranges::sort(waits);
  for (const std::size_t percent : {5U, 50U, 95U, 99U}) {
    CHECK(toSeconds(*histogram.quantile(static_cast<double>(percent) / 100)) ==
          Approx(toSeconds(waits[percent * 50])).epsilon(0.1));
  }
}

TEST_CASE("every range tells the same traffic, and stays within its length") {
  Watched rig("[tenants.acme]\nlimits.rpm = { requests = '600/min' }");
  const auto offeredIn = [&](Range range) {
    const auto series = rig.watch.series("acme", range);
    double sum = 0;
    for (const auto& point : series.points) sum += point.offered * toSeconds(series.step);
    return sum;
  };
  for (int second = 0; second < 1200; ++second) {
    rig.serve(chat());
    if (second >= 1170) rig.serve(chat());
    rig.wait(1s);
  }
  CHECK(offeredIn(Range::Minute) == Approx(90));
  CHECK(offeredIn(Range::FiveMinutes) == Approx(330));
  CHECK(offeredIn(Range::Hour) == Approx(1230));
  CHECK(offeredIn(Range::Day) == Approx(1230));
  CHECK(rig.row().demand.size() == telemetry::kSparkPoints);
  CHECK(rig.row().demand.front() == 2);
  CHECK(rig.row().demand.back() == 4);
  CHECK(rig.detail().limits.at(0).peak == 90);

  rig.serve(chat());
  rig.wait(10s);
  CHECK(rig.watch.series("", Range::Hour).points.back().offered == Approx(0.1));
  CHECK(rig.watch.series("", Range::Day).points.back().offered == Approx(0.1));

  rig.wait(1h + 20s);
  const auto hour = rig.watch.series("acme", Range::Hour);
  CHECK(hour.points.size() == 120);
  CHECK(hour.start + 1h == rig.now());
  CHECK(hour.limits.at(0).available.back() == 600);
  CHECK(offeredIn(Range::Hour) == 0);
}

TEST_CASE("a tick that comes days late keeps the totals and clears the last minute") {
  Rig rig("[tenants.acme]");
  telemetry::Telemetry watch(rig.now());
  rig.engine.addObserver(watch);
  rig.settle(rig.send(chat()));
  rig.wait(100h);
  watch.tick(rig.engine.status(rig.now()), rig.now());
  const auto snapshot = watch.snapshot(rig.engine.status(rig.now()), rig.now());
  CHECK(snapshot.total.offered == 1);
  CHECK(snapshot.activity.lastMinute.offered == 0);
  CHECK(watch.series("", Range::Day).points.size() == 144);
}

TEST_CASE("policy changes are markers") {
  Watched rig("[tenants.acme]");
  rig.wait(5s);
  rig.revise("[tenants.acme]\nweight = 2");
  rig.wait(5s);
  const auto markers = rig.watch.series("", Range::Minute).markers;
  REQUIRE(markers.size() == 1);
  CHECK(markers[0].at == kRigStart + 5s);
  CHECK(markers[0].revision == 2);
}

TEST_CASE("details give the heaviest users, the busiest user's peak and the time to empty") {
  Watched rig(R"(
    [tenants.acme.limits]
    user-rpm = { per = 'user', requests = '30/min' }
    budget = { tokens = '10000/day' })");
  for (int second = 0; second < 20; ++second) {
    rig.serve(chat(10, 100, "heavy"), used(10, 75));
    rig.serve(chat(10, 100, "light-" + std::to_string(second)), used(10, 5));
    rig.wait(1s);
  }
  const auto detail = rig.detail();
  CHECK(detail.activeUsers == 21);
  REQUIRE(detail.users.size() == 10);
  CHECK(detail.users[0] == telemetry::Consumer{"heavy", 20, 0, 1700, 0});
  CHECK(detail.models.at(0).requests == 40);
  CHECK(detail.typicalReserved == 110);
  CHECK(detail.typicalOutput == 40);
  const auto named = [&](std::string_view name) {
    return *std::ranges::find_if(detail.limits, [&](auto& it) { return it.level.limit == name; });
  };
  CHECK(named("user-rpm").peak == 20);
  CHECK(toSeconds(named("budget").timeToEmpty.value()) == Approx(80));
  CHECK_FALSE(rig.watch.detail(rig.engine.status(rig.now()), "nobody", rig.now()));
}

TEST_CASE("hints point out a cure other than more quota, and only where it would help") {
  using Kind = telemetry::Hint::Kind;
  const auto hintsFor = [](const std::string& limit, const Request& request) {
    Watched rig("[models.m]\nprice = { input = 1000, output = 1000 }\n[tenants.acme]\n" + limit);
    for (int i = 0; i < 100; ++i) rig.serve(request, used(10, 40));
    rig.wait(1s);
    std::vector<Kind> kinds;
    for (const auto& hint : rig.snapshot().hints) kinds.push_back(hint.kind);
    return kinds;
  };
  const std::string tight = "limits.tpm = { tokens = '6000/min' }";
  CHECK(hintsFor(tight, chat(10, 4000)) == std::vector{Kind::CapFarAboveUse});
  CHECK(hintsFor("limits.tpm = { tokens = '3000/min' }", chat(10, 50)).empty());
  CHECK(hintsFor("limits.tpm = { tokens = '6M/min' }", chat(10, 4000)).empty());

  const std::string perUser = "limits.rpm = { per = 'user', requests = '5/min' }";
  CHECK(hintsFor(perUser, chat(10, 50, "192.0.2.1")) == std::vector{Kind::OneAddress});
  CHECK(hintsFor(perUser, chat(10, 50, "ann")).empty());

  CHECK(hintsFor("limits.usd = { usd = '6/month' }", chat(10, 50)) ==
        std::vector{Kind::BudgetNearlySpent});
  CHECK(hintsFor("limits.usd = { usd = '60/month' }", chat(10, 50)).empty());
}

TEST_CASE("an upstream's health says since when") {
  using State = telemetry::UpstreamHealth::State;
  Watched rig("[tenants.acme]");
  const auto health = [&] { return rig.snapshot().upstreams.at(0); };
  for (int i = 0; i < 2; ++i) {
    rig.serve(chat(), {.ending = Ending::NotSent, .status = 502});
    rig.wait(1s);
  }
  CHECK(health().state == State::Unreachable);
  CHECK(health().since == kRigStart);
  rig.serve(chat(), {.ending = Ending::UpstreamError, .status = 401});
  rig.serve(chat(), {.ending = Ending::NotSent, .status = 0});
  CHECK(health().state == State::RejectsKey);
  rig.serve(chat());
  CHECK(health().state == State::Ok);
}

TEST_CASE("usage is handed over once, by the hour, with a bound on made-up models") {
  Watched rig("[tenants.acme]\n[tenants.gone]");
  rig.serve(chat(), used(100, 20));
  rig.wait(1h);
  rig.serve(from("gone"), used(7, 0));
  for (int i = 0; i < 500; ++i) {
    Request request = chat();
    request.model = "made-up-" + std::to_string(i);
    rig.serve(request, {.ending = Ending::UpstreamError, .status = 404});
  }
  rig.serve(chat(), used(1, 2));
  rig.revise("[tenants.acme]");
  rig.wait(1s);

  const auto rows = rig.watch.takeUsage();
  const auto has = [&](const telemetry::UsageRow& row) {
    return std::ranges::count(rows, row) == 1;
  };
  CHECK(has({kRigStart, "acme", "m", 1, 0, 100, 20}));
  CHECK(has({kRigStart + 1h, "acme", "m", 1, 0, 1, 2}));
  CHECK(has({kRigStart + 1h, "acme", "(other)", 468}));
  CHECK(has({kRigStart + 1h, "gone", "m", 1, 0, 7}));
  CHECK(rig.watch.takeUsage().empty());
}

TEST_CASE("two replicas' views add up to that of one gateway with all the traffic") {
  const std::string policy = "[tenants.acme]\n[tenants.beta]\nsuspended = true";
  Watched whole(policy);
  std::array<Watched, 2> halves{Watched(policy), Watched(policy)};
  std::mt19937 random(3);
  for (int second = 0; second < 30; ++second) {
    for (auto i = random() % 8; i > 0; --i) {
      const Request request = from(random() % 3 == 0 ? "beta" : "acme", std::to_string(i));
      whole.serve(request);
      halves.at(random() % 2).serve(request);
    }
    for (Watched* rig : {&whole, &halves[0], &halves[1]}) rig->wait(1s);
  }

  auto snapshot = halves[0].snapshot();
  merge(snapshot, halves[1].snapshot());
  CHECK(snapshot.total == whole.snapshot().total);
  CHECK(snapshot.refusals == whole.snapshot().refusals);
  CHECK(snapshot.tenants[0].activity.lastMinute == whole.row().activity.lastMinute);
  CHECK(snapshot.tenants[0].demand.back() == whole.row().demand.back());

  auto series = halves[0].watch.series("", Range::Minute);
  merge(series, halves[1].watch.series("", Range::Minute));
  CHECK(std::ranges::equal(series.points, whole.watch.series("", Range::Minute).points, {},
                           &telemetry::Point::refused, &telemetry::Point::refused));

  auto detail = halves[0].detail();
  merge(detail, halves[1].detail());
  CHECK(detail.users == whole.detail().users);
}

}  // namespace sluice::test
