// Several real gateways on one store that works.

#include <csignal>
#include <future>

#include <fmt/format.h>

#include "redis/support/replicas.hpp"
#include "support/catch.hpp"

namespace sluice::test {
namespace {

/// Long, so that a busy machine is not taken for a fault.
const std::string kPatientStore = "timeout = \"10s\"";

control::Result order(const Daemon& replica, decltype(control::Command::action) action) {
  return replica.ask(admin::calls::command({std::move(action)}));
}

bool comesToAnswer(const Daemon& replica, const std::string& key, int status) {
  return eventually([&] { return requestModel(replica, "m", bearer(key)).status() == status; });
}

void stopInOrder(Daemon& replica) {
  replica.process().signal(SIGTERM);
  REQUIRE(replica.process().wait() == 0);
}

TEST_CASE("three replicas admit exactly the quota, share the slots, and keep the balances") {
  RedisServer redis;
  Replicas replicas(kPatientStore, R"([limits]
                                      quota = { requests = "1000/month" }
                                      daily = { requests = "1/day", burst = 5000, algorithm = "token-bucket" }
                                      slots = { concurrency = 8 })",
                    10ms);
  replicas.fillUp(redis.url());
  Load load(replicas, 8);
  REQUIRE(eventually([&] { return load.admitted(&Load::Seen::plain) >= 1000; }, 5 * kPatience));
  REQUIRE(eventually([&] { return load.seen[0].plain.limited > 20; }));
  load.stop();
  CHECK(load.admitted(&Load::Seen::plain) == 1000);
  CHECK(load.faults == 0);
  CHECK(replicas.upstream.peak <= 8);
  for (const Load::Seen& own : load.seen) CHECK(own.plain.admitted > 150);
  CHECK(replicas.allShow([](const auto& snapshot) { return snapshot.total.admitted == 1000; }));

  for (Daemon& replica : replicas.all) stopInOrder(replica);
  for (Daemon& replica : replicas.all) replica.restart();
  CHECK(replicas.allShow([](const telemetry::Snapshot& snapshot) {
    return usedOf(snapshot, "quota") == 1000 && usedOf(snapshot, "daily") == 1000;
  }));
  CHECK(requestModel(replicas[1], "m").status() == 429);
}

TEST_CASE("a replica with a long queue does not keep the only slot from the others") {
  RedisServer redis;
  Replicas replicas(kPatientStore, "[limits]\nslots = { concurrency = 1 }", 5ms);
  replicas.add(redis.url());
  Load busy(replicas, 6);
  REQUIRE(busy.goesOn());

  const Daemon& quiet = replicas.add(redis.url());
  const int before = busy.admitted(&Load::Seen::plain);
  for (int i = 0; i < 20; ++i) REQUIRE(requestModel(quiet, "m").status() == 200);
  CHECK(busy.admitted(&Load::Seen::plain) - before < 20 * 10);
  CHECK(replicas.upstream.peak == 1);
}

TEST_CASE("keys and edits made on any replica hold on all, and none is lost") {
  RedisServer redis;
  Replicas replicas(kPatientStore, "[tenants.acme]");
  replicas.fillUp(redis.url());

  const std::string key = order(replicas[0], control::MakeKey{"acme", "web"}).key;
  CHECK(comesToAnswer(replicas[1], key, 200));
  REQUIRE(order(replicas[2], control::RevokeKey{"acme", "web"}).ok());
  for (const Daemon& replica : replicas.all) CHECK(comesToAnswer(replica, key, 401));

  std::vector<std::future<bool>> edits;
  for (std::size_t i = 0; i < 18; ++i) {
    edits.push_back(std::async(std::launch::async, [&, i] {
      const Path path{"tenants", fmt::format("t{}", i), "weight"};
      return order(replicas[i % 3], control::Patch{patchAt(path, 2)}).ok();
    }));
  }
  for (auto& edit : edits) CHECK(edit.get());
  CHECK(replicas.allShow([](const telemetry::Snapshot& snapshot) {
    return snapshot.revision == 3 + 18 && snapshot.tenants.size() == 2 + 18;
  }));
  CHECK(replicas[0].ask(admin::calls::revisions()) == replicas[2].ask(admin::calls::revisions()));

  SECTION("also when Redis is emptied, and a new replica brings the first file again") {
    for (Daemon& replica : replicas.all) replica.process().signal(SIGSTOP);
    redis.run({"FLUSHALL"});
    const Daemon& fresh = replicas.add(redis.url());
    const std::string early = order(fresh, control::MakeKey{"acme", "early"}).key;
    for (Daemon& replica : replicas.all) replica.process().signal(SIGCONT);

    CHECK(replicas.allShow([](const auto& snapshot) { return snapshot.tenants.size() == 2 + 18; }));
    for (const Daemon& replica : replicas.all) {
      CHECK(comesToAnswer(replica, early, 200));
      CHECK(comesToAnswer(replica, key, 401));
    }
  }
}

TEST_CASE("a changed file merges once, and a replica that brings the older one follows the store") {
  RedisServer redis;
  Replicas replicas(kPatientStore, "[tenants.leaving]");
  replicas.fillUp(redis.url(), 2);
  std::string newer = replicas.config;
  newer.erase(newer.find("[tenants.leaving]"), sizeof "[tenants.leaving]");
  replicas[0].writeConfig(newer);
  replicas[0].process().signal(SIGHUP);
  const auto isNewer = [](const auto& snapshot) { return snapshot.tenants.size() == 1; };
  REQUIRE(replicas.allShow(isNewer));

  replicas[1].restart();
  CHECK_THAT(replicas[1].process().output(), hasText("follows the store"));
  CHECK(replicas.allShow(isNewer));
}

TEST_CASE("charts and a tenant's details add up the fleet, and metrics do not") {
  RedisServer redis;
  Replicas replicas(kPatientStore, "");
  replicas.fillUp(redis.url(), 2);
  for (int i = 0; i < 5; ++i) REQUIRE(requestModel(replicas[1], "m").status() == 200);

  CHECK(
      eventually([&] { return replicas[0].ask(admin::calls::tenant("all")).total.admitted == 5; }));
  CHECK(eventually([&] {
    float admitted = 0;
    for (const auto& point :
         replicas[0].ask(admin::calls::series(telemetry::Range::Minute)).points) {
      admitted += point.admitted;
    }
    return admitted == Approx(5).margin(0.5);
  }));
  CHECK_THAT(replicas[0].admin("GET", "/metrics").body, !hasText("tenant=\"all\"} 5"));

  stopInOrder(replicas[1]);
  replicas.all.pop_back();
  CHECK(replicas.allShow([](const auto& s) { return s.gateway.store->replicas.size() == 1; }));
}

TEST_CASE("a single gateway takes its policy, keys and spend to the store") {
  RedisServer redis;
  Replicas replicas(kPatientStore, "[limits]\nquota = { requests = \"5/month\" }\n[tenants.acme]");
  const bool fleetCameFirst = GENERATE(false, true);
  if (fleetCameFirst) replicas.add(redis.url());

  Daemon single(replicas.config);
  const std::string key = order(single, control::MakeKey{"acme", "web"}).key;
  for (int i = 0; i < 4; ++i) REQUIRE(requestModel(single, "m", bearer(key)).status() == 200);
  stopInOrder(single);
  std::string shared = replicas.config;
  shared.insert(sizeof "[store]", fmt::format("url = \"{}\"\n", redis.url()));
  single.writeConfig(shared);
  single.restart();

  if (!fleetCameFirst) replicas.add(redis.url());
  REQUIRE(
      replicas.allShow([](const auto& s) { return usedOf(s, "quota") == 4 && s.revision == 2; }));
  CHECK(requestModel(replicas[0], "m", bearer(key)).status() == 200);
  CHECK(requestModel(single, "m", bearer(key)).status() == 429);
}

}  // namespace
}  // namespace sluice::test
