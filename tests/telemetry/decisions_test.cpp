#include "base/hash.hpp"
#include "support/catch.hpp"
#include "telemetry/decision_ring.hpp"
#include "telemetry/watched.hpp"

namespace sluice::test {

namespace {

constexpr auto kCitizens = R"(
  [plans.citizen.limits]
  user-rpm = { per = 'user', requests = '30/min' }
  user-tpm = { per = 'user', tokens = '20k/min' }
  [tenants.acme]
  plan = 'citizen'
  users.mallory.blocked = true
  [tenants.beta]
  limits.slots = { concurrency = 1 })";

}  // namespace

TEST_CASE("a refusal is recorded with its evidence") {
  Watched rig(kCitizens);
  for (int i = 0; i < 11; ++i) rig.send(chat(1500, 400));
  const auto found = rig.find("outcome:refused");
  REQUIRE(found.size() == 1);
  const auto& record = found[0];
  CHECK(record.status == 429);
  CHECK(record.limit == "user-tpm");
  CHECK(record.revision == 1);
  CHECK_THAT(record.headline, hasText("ann"));
  REQUIRE(record.checks.size() == 2);
  CHECK(record.checks[0].result == CheckResult::Pass);
  CHECK(record.checks[1].need == 1900);
  CHECK(record.checks[1].had == 1000);
  CHECK(record.checks[1].originName == "citizen");
  CHECK(rig.find(record.id) == found);
}

TEST_CASE("one record follows a request from the queue to its charge") {
  Watched rig(kCitizens);
  const Call& first = rig.send(from("beta"));
  const Call& second = rig.send(from("beta"));
  rig.wait(2s);
  CHECK(rig.find("").at(0).outcome == Verdict::Queued);
  CHECK(rig.find("").at(0).wait == 2s);
  rig.settle(first);
  CHECK_FALSE(rig.find("").at(0).charge);
  rig.wait(1s);
  rig.settle(second, used(10, 3));

  const auto records = rig.find("");
  REQUIRE(records.size() == 2);
  CHECK(records[0].outcome == Verdict::Admitted);
  CHECK(records[0].wait == 2s);
  CHECK(records[0].charge->output == 3);
  CHECK(records[0].charge->duration == 1s);
}

TEST_CASE("filters pick what they say") {
  Watched rig(kCitizens);
  const std::string odd = "a \"b\",*\\c";
  const Call& running = rig.send(from("beta", "runs"));
  rig.send(from("beta", "waits"));
  rig.serve(chat(1500, 400, "big"), used(1500, 20));
  rig.serve(chat(10, 10, "mallory"));
  rig.serve(chat(10, 10, odd), {.ending = Ending::UpstreamError, .status = 500});
  rig.wait(3s);
  rig.settle(running, {.ending = Ending::UpstreamError, .status = 529});

  using Users = std::vector<std::string>;
  const auto users = [&](std::string_view filter) {
    Users found;
    for (const auto& record : rig.find(filter)) found.push_back(record.user);
    return found;
  };
  CHECK(users("  ") == Users{odd, "mallory", "big", "waits", "runs"});
  CHECK(users("tenant:acme outcome:refused") == Users{"mallory"});
  CHECK(users("Tenant:be* wait>2s") == Users{"waits"});
  CHECK(users("wait>3s").empty());
  CHECK(users("wait>=3s limit:slots outcome:waited") == Users{"waits"});
  CHECK(users("-tenant:acme") == Users{"waits", "runs"});
  CHECK(users("user:big,runs") == Users{"big", "runs"});
  CHECK(users("reserved>1,000 used=1520") == Users{"big"});
  CHECK(users("status:403,500") == Users{odd, "mallory"});
  CHECK(users("status>=500") == Users{odd, "runs"});
  CHECK(users("outcome:error") == Users{odd});
  CHECK(users("outcome:upstream_429") == Users{"runs"});
  CHECK(users("reason:Suspended endpoint:chat ip:192.0.2.1") == Users{"mallory"});
  CHECK(users("allor") == Users{"mallory"});
  CHECK(users(telemetry::DecisionFilter::term("user", odd)) == Users{odd});
  CHECK(users("user:\"*\"").empty());
  CHECK(rig.find("", 2).size() == 2);
}

TEST_CASE("a filter that cannot be read says why") {
  const auto read = [](const std::string& text) { return telemetry::DecisionFilter(text); };
  CHECK_THROWS_WITH(read("tennant:acme"), hasText("\"tennant\" is no field"));
  CHECK_THROWS_WITH(read("outcome:lost"), hasText("admitted, queued, refused"));
  CHECK_THROWS_WITH(read(std::string("outcome:a\0b", 11)), hasText("admitted, queued, refused"));
  CHECK_THROWS_WITH(read("wait>soon"), hasText("soon"));
  CHECK_THROWS_WITH(read("user:"), hasText("needs a value"));
  CHECK_THROWS_WITH(read("user>3"), hasText("not a number"));
  CHECK_THROWS_WITH(read("user:\"ann"), hasText("not closed"));
  CHECK_THROWS_WITH(read("id:7"), hasText("req_"));
  CHECK_THROWS_WITH(read(std::string(1001, 'a')), hasText("at most 1000"));
}

TEST_CASE("a flood of refusals wipes out neither served requests nor a quiet tenant's refusal") {
  Watched rig(
      "[tenants.acme]\n[tenants.loud]\nsuspended = true\n[tenants.quiet]\nsuspended = true");
  rig.serve(chat());
  rig.serve(from("quiet"));
  for (std::size_t i = 0; i < 2 * telemetry::DecisionRing::kRefused; ++i) rig.serve(from("loud"));
  CHECK(rig.find("tenant:acme").size() == 1);
  CHECK(rig.find("tenant:quiet").size() == 1);
  CHECK(rig.find("tenant:loud", 100'000).size() == telemetry::DecisionRing::kRefused + 1);
}

TEST_CASE("a request that outlasts its record is still reported when it ends") {
  Watched rig("[tenants.acme]");
  const Call& slow = rig.send(chat(10, 10, "slow"));
  for (std::size_t i = 0; i < telemetry::DecisionRing::kServed; ++i) rig.serve(chat());
  std::string finished;
  rig.watch.onFinished = [&](const telemetry::Evidence& it) {
    finished = it.decision.request.user;
  };
  rig.settle(slow, used(1, 99));
  CHECK(finished == "slow");
  CHECK(rig.find("used:100").empty());
}

TEST_CASE("records let old policies go, and read as they did") {
  Watched rig(kCitizens);
  const std::weak_ptr<const Policy> first = rig.engine.policy();
  for (int i = 0; i < 12; ++i) rig.serve(chat(1500, 400), used(1500, 400));
  rig.serve(chat(10, 10, "mallory"));
  const auto before = rig.find("");
  std::string large;
  for (int i = 0; i < 2000; ++i)
    large += "tenants.acme.users.u" + std::to_string(i) + ".blocked = true\n";
  for (int i = 0; i < 6; ++i) {
    rig.revise(large);
    rig.wait(1s);
  }
  CHECK(first.expired());
  CHECK(rig.find("") == before);
}

TEST_CASE("a huge name is kept only in part") {
  Watched rig("[tenants.acme]");
  rig.serve(chat(10, 10, std::string(1 << 20, 'u')));
  CHECK(rig.find("").at(0).user.size() == 256);
  CHECK(rig.detail().users.at(0).name.size() == 256);
}

TEST_CASE("arrivals come back in order, with the open ones and what came of each") {
  Watched rig(kCitizens);
  const Call& first = rig.send(from("beta", "first"));
  rig.wait(1s);
  Request retry = chat(7, {}, "retry");
  retry.isRetry = true;
  retry.priority = Priority::Batch;
  rig.serve(retry, used(7, 9));
  rig.wait(1s);
  rig.send(from("beta", "running"));
  rig.wait(1s);
  rig.send(from("beta", "waiting"));
  rig.settle(first, used(10, 2));

  const auto window = rig.watch.arrivals(rig.now())();
  CHECK(window.from == kRigStart);
  const auto& arrivals = window.arrivals;
  REQUIRE(arrivals.size() == 4);
  CHECK(arrivals[0].request.user == "first");
  CHECK(arrivals[0].settlement->at == kRigStart + 3s);
  CHECK(arrivals[1].request.isRetry);
  CHECK(arrivals[1].request.priority == Priority::Batch);
  CHECK_FALSE(arrivals[1].request.maxOutput);
  CHECK(arrivals[1].settlement->charged == Usage{7, 9});
  CHECK(arrivals[2].verdict == Verdict::Admitted);
  CHECK(arrivals[2].waited == 1s);
  CHECK_FALSE(arrivals[2].settlement);
  CHECK(arrivals[3].verdict == Verdict::Queued);
}

TEST_CASE("a window starts from the balances that its first requests found") {
  Watched rig("[tenants.acme]\nlimits.daily = { per = 'user', tokens = '9000/day' }");
  rig.serve(chat(), used(1000, 0));
  rig.wait(1min);
  for (const char* user : {"ann", "bob", "ann"}) {
    rig.serve(chat(10, 10, user), used(500, 0));
    rig.wait(1s);
  }
  const auto window = rig.watch.arrivals(rig.now(), 30s)();
  CHECK(window.arrivals.size() == 3);
  REQUIRE(window.balances.size() == 1);
  CHECK(window.balances[0].name == BookName{"acme", "daily", Unit::Tokens, Per::User});
  CHECK(window.balances[0].balances ==
        std::vector<Balance>{{stableHash("ann"), 1000, kRigStart + 1min}});
}

TEST_CASE("the record of arrivals is bounded, and says how far back it reaches") {
  Watched rig("[tenants.acme]\nsuspended = true");
  for (int i = 0; i < 110'000; ++i) {
    rig.serve(chat());
    if (i % 1000 == 999) rig.wait(1s);
  }
  const auto window = rig.watch.arrivals(rig.now())();
  CHECK(window.arrivals.size() >= 100'000);
  CHECK(window.arrivals.size() < 104'000);
  CHECK(window.from == window.arrivals.front().at);
}

}  // namespace sluice::test
