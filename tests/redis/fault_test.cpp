// Three gateways under load while their store fails. The bounds are those of docs/fleet.md.

#include <csignal>

#include <fmt/format.h>

#include "redis/support/relay.hpp"
#include "redis/support/replicas.hpp"
#include "support/catch.hpp"

namespace sluice::test {
namespace {

constexpr int kSlots = 6;
constexpr int kScarce = 90;
constexpr int kSpentBefore = 30;
constexpr int kClientsEach = 3;
constexpr int kClients = 3 * kClientsEach;
constexpr int kTokensReserved = 50;

/// How far the limits and the books may be out.
struct Bounds {
  int sharesOfQuota = 0;  ///< thirds of what was left
  int sharesOfSlots = 0;
  int requestsMiscounted = 0;
};
constexpr Bounds kUnnoticed;
constexpr Bounds kAllAway{.sharesOfSlots = 2};
constexpr Bounds kDataLost{.sharesOfSlots = 2, .requestsMiscounted = 2 * kClients};

class Drill {
public:
  /// The timeout is long, so that a busy machine is not taken for a fault.
  Drill()
      : replicas("lease = \"3s\"\ntimeout = \"1s\"", fmt::format(R"([limits]
                                slots = {{ concurrency = {} }}
                                scarce = {{ requests = "{}/month", model = "scarce" }}
                                calls = {{ requests = "1M/month" }}
                                tokens = {{ tokens = "100M/month" }})",
                                                                 kSlots, kScarce)) {}

  void begin(const std::string& url) {
    replicas.fillUp(url);
    for (int i = 0; i < kSpentBefore; ++i)
      REQUIRE(requestModel(replicas[0], "scarce").status() == 200);
    REQUIRE(replicas.allShow([](const auto& s) { return usedOf(s, "scarce") == kSpentBefore; }));
    REQUIRE(load.emplace(replicas, kClientsEach).goesOn());
  }

  /// Until every replica refuses it.
  void drainScarce() {
    load->askForScarce();
    REQUIRE(eventually([&] {
      return std::ranges::all_of(load->seen,
                                 [](const auto& own) { return own.scarce.limited > 3; });
    }));
    REQUIRE(load->goesOn());
  }

  void end(const Bounds& bounds) {
    REQUIRE(replicas.allShow(std::not_fn(storeIsDown)));
    // Shares are rounded down, and what is left over comes only from the store.
    REQUIRE(eventually([&] { return scarceAdmitted() >= kScarce - bounds.requestsMiscounted; }));
    std::this_thread::sleep_for(bounds.sharesOfSlots > 0 ? 1200ms : 0ms);
    REQUIRE(load->goesOn());
    load->stop();

    CHECK(load->faults == 0);
    CHECK(scarceAdmitted() <= kScarce + bounds.sharesOfQuota * (kScarce - kSpentBefore) / 3);
    CHECK(replicas.upstream.peak <= kSlots + bounds.sharesOfSlots * kSlots / 3);

    const int admitted = scarceAdmitted() + load->admitted(&Load::Seen::plain);
    std::array<std::int64_t, 3> off{};
    const bool booksAgree = replicas.allShow([&](const telemetry::Snapshot& snapshot) {
      off = {usedOf(snapshot, "slots"), usedOf(snapshot, "calls") - admitted,
             usedOf(snapshot, "tokens") - admitted * CountingUpstream::kTokensUsed};
      return off[0] == 0 && std::abs(off[1]) <= bounds.requestsMiscounted &&
             std::abs(off[2]) <= std::int64_t{bounds.requestsMiscounted} * kTokensReserved;
    });
    CAPTURE(admitted, off[0], off[1], off[2], replicas[0].process().output());
    CHECK(booksAgree);
  }

  bool anyNoticed() {
    return std::ranges::any_of(replicas.all, [](Daemon& replica) {
      return replica.process().output().find("the store is away") != std::string::npos;
    });
  }

  Replicas replicas;
  std::optional<Load> load;

private:
  int scarceAdmitted() const { return kSpentBefore + load->admitted(&Load::Seen::scarce); }
};

TEST_CASE("the limits hold while Redis is killed and comes back empty") {
  RedisServer redis;
  Drill drill;
  drill.begin(redis.url());
  redis.kill();
  drill.drainScarce();
  REQUIRE(drill.replicas.allShow(storeIsDown));
  redis.start();
  drill.end(kDataLost);
}

TEST_CASE("the limits hold while Redis is frozen") {
  RedisServer redis;
  Drill drill;
  drill.begin(redis.url());
  redis.signal(SIGSTOP);
  drill.drainScarce();
  redis.signal(SIGCONT);
  drill.end(kAllAway);
}

TEST_CASE("the limits hold while Redis refuses writes") {
  RedisServer redis;
  Drill drill;
  drill.begin(redis.url());
  const bool isReadOnly = GENERATE(true, false);
  const std::string nowhere = std::to_string(unusedPort());
  redis.run(isReadOnly ? redis::Words{"REPLICAOF", "127.0.0.1", nowhere}
                       : redis::Words{"CONFIG", "SET", "maxmemory", "1"});
  drill.drainScarce();
  CHECK(drill.replicas.allShow([&](const telemetry::Snapshot& snapshot) {
    const std::string& cause = snapshot.gateway.store->cause;
    return cause.find(isReadOnly ? "read only" : "maxmemory") != std::string::npos;
  }));
  redis.run(isReadOnly ? redis::Words{"REPLICAOF", "NO", "ONE"}
                       : redis::Words{"CONFIG", "SET", "maxmemory", "0"});
  drill.end(kAllAway);
}

TEST_CASE("lost replies and a flushed script cache go unnoticed") {
  RedisServer redis;
  Relay relay(redis.port());
  Drill drill;
  drill.begin(relay.url());
  drill.load->askForScarce();
  for (int i = 0; i < 12; ++i) {
    relay.loseReplies(1);
    REQUIRE(eventually([&] { return relay.repliesToLose() == 0; }));
    std::this_thread::sleep_for(40ms);
    if (i % 3 == 0) redis.run({"SCRIPT", "FLUSH"});
  }
  drill.drainScarce();
  drill.end(kUnnoticed);
  CHECK_FALSE(drill.anyNoticed());
}

TEST_CASE("what was spent stays spent when Redis is emptied") {
  RedisServer redis;
  Drill drill;
  drill.begin(redis.url());
  redis.run({"FLUSHALL"});
  drill.drainScarce();
  drill.end(kDataLost);

  redis.run({"FLUSHALL"});
  REQUIRE(eventually([&] { return redis.run({"DBSIZE"}).integer == 3; }));
  CHECK(requestModel(drill.replicas.add(redis.url()), "scarce").status() == 429);
}

TEST_CASE("a replica that is cut off adds at most its share") {
  RedisServer redis;
  Relay relay(redis.port());
  Drill drill;
  drill.replicas.add(relay.url());
  drill.begin(redis.url());
  relay.setCut(true);
  drill.drainScarce();
  CHECK(eventually([&] {
    const auto replicas = drill.replicas[1].ask(admin::calls::status()).gateway.store->replicas;
    return drill.load->goesOn() &&
           std::ranges::count(replicas, false, &telemetry::ReplicaHealth::healthy) == 1;
  }));
  relay.setCut(false);
  drill.end({.sharesOfQuota = 1, .sharesOfSlots = 1});
}

TEST_CASE("a limit that runs out while replicas come back one by one is not passed") {
  RedisServer redis;
  Relay early(redis.port());
  Relay late(redis.port());
  Drill drill;
  drill.replicas.add(early.url());
  drill.begin(late.url());
  for (Relay* relay : {&early, &late}) relay->setCut(true);
  REQUIRE(drill.replicas.allShow(storeIsDown));

  early.setCut(false);
  REQUIRE(eventually([&] { return !storeIsDown(drill.replicas[0].ask(admin::calls::status())); }));
  std::this_thread::sleep_for(500ms);
  late.setCut(false);
  // The first one's grace ends about now, and the others' half a second later.
  std::this_thread::sleep_for(700ms);
  drill.drainScarce();
  drill.end(kAllAway);
}

TEST_CASE("the fleet follows a Sentinel failover") {
  RedisServer first("repl-diskless-sync-delay 0");
  RedisServer second(fmt::format("replicaof 127.0.0.1 {}", first.port()));
  REQUIRE(eventually([&] { return second.info("master_link_status") == "up"; }));
  RedisServer sentinel(fmt::format("sentinel monitor main 127.0.0.1 {} 1\n"
                                   "sentinel down-after-milliseconds main 1500\n"
                                   "sentinel failover-timeout main 5000",
                                   first.port()),
                       {"--sentinel"});
  Drill drill;
  drill.begin(
      fmt::format("redis+sentinel://127.0.0.1:{},{}/main", unusedPort(), sentinel.address()));

  const bool isPlanned = GENERATE(false, true);
  if (isPlanned) {
    REQUIRE(eventually([&] { return sentinel.ask({"SENTINEL", "FAILOVER", "main"}).ok(); }));
  } else {
    first.kill();
  }
  drill.drainScarce();
  REQUIRE(eventually([&] { return !second.info("cmdstat_evalsha").empty(); }));
  REQUIRE(second.info("role") == "master");
  if (isPlanned) {
    const auto calls = [&] { return first.info("cmdstat_evalsha"); };
    CHECK(eventually([&] {
      const std::string before = calls();
      return drill.load->goesOn() && calls() == before;
    }));
  }
  drill.end(isPlanned ? Bounds{2, 2, kScarce} : kDataLost);
}

/// Two nodes that know each other. The first has every slot.
struct Cluster {
  Cluster() {
    from.run({"CLUSTER", "ADDSLOTSRANGE", "0", "16383"});
    from.run({"CLUSTER", "MEET", "127.0.0.1", toPort, bus});
    for (const RedisServer* node : {&from, &to}) {
      REQUIRE(eventually([&] {
        const std::string state = node->run({"CLUSTER", "INFO"}).text;
        return state.find("state:ok") != std::string::npos &&
               state.find("known_nodes:2") != std::string::npos;
      }));
    }
  }

  const std::string bus = std::to_string(unusedPort());
  RedisServer from{fmt::format("cluster-enabled yes\ncluster-port {}\nrepl-diskless-sync-delay 0",
                               unusedPort())};
  RedisServer to{"cluster-enabled yes\ncluster-port " + bus};
  const std::string toPort = std::to_string(to.port());
};

TEST_CASE_METHOD(Cluster, "the fleet follows a cluster's failover") {
  to.run({"CLUSTER", "REPLICATE", from.run({"CLUSTER", "MYID"}).text});
  REQUIRE(eventually([&] { return to.info("master_link_status") == "up"; }));
  Drill drill;
  drill.begin(fmt::format("redis+cluster://{},{}", from.address(), to.address()));
  from.kill();
  REQUIRE(drill.replicas.allShow(storeIsDown));
  to.run({"CLUSTER", "FAILOVER", "TAKEOVER"});
  drill.drainScarce();
  drill.end(kDataLost);
}

TEST_CASE_METHOD(Cluster, "a cluster moves the deployment's slot unnoticed") {
  Drill drill;
  drill.begin("redis+cluster://" + to.address());

  const std::string slot = std::to_string(from.run({"CLUSTER", "KEYSLOT", "{sluice}"}).integer);
  const std::string toId = to.run({"CLUSTER", "MYID"}).text;
  to.run({"CLUSTER", "SETSLOT", slot, "IMPORTING", from.run({"CLUSTER", "MYID"}).text});
  from.run({"CLUSTER", "SETSLOT", slot, "MIGRATING", toId});
  drill.load->askForScarce();
  const auto keys = from.run({"CLUSTER", "GETKEYSINSLOT", slot, "10"}).items;
  REQUIRE(keys.size() == 3);
  for (const redis::Reply& key : keys) {
    from.run({"MIGRATE", "127.0.0.1", toPort, key.text, "0", "5000"});
    REQUIRE(drill.load->goesOn());
  }
  for (const RedisServer* node : {&to, &from})
    node->run({"CLUSTER", "SETSLOT", slot, "NODE", toId});
  drill.drainScarce();
  drill.end(kUnnoticed);
  CHECK_FALSE(drill.anyNoticed());
  CHECK(to.run({"DBSIZE"}).integer == 3);
}

TEST_CASE("a replica whose clock is an hour ahead mints nothing") {
  RedisServer redis;
  Replicas replicas("timeout = \"5s\"", R"([limits]
                                           hourly = { requests = "20/hour" }
                                           slots = { concurrency = 2 })");
  replicas.add(redis.url(), {"LD_PRELOAD=" HOUR_AHEAD, "ASAN_OPTIONS=verify_asan_link_order=0"});
  replicas.fillUp(redis.url());
  REQUIRE(replicas[0].ask(admin::calls::status()).at > realNow() + 59min);

  Load load(replicas, 3);
  REQUIRE(eventually([&] { return load.seen[0].plain.limited > 50; }));
  load.stop();
  CHECK(load.admitted(&Load::Seen::plain) == 20);
  CHECK(load.faults == 0);
  CHECK(replicas.upstream.peak <= 2);
  CHECK(replicas.allShow([](const telemetry::Snapshot& snapshot) {
    return snapshot.total.admitted == 20 && usedOf(snapshot, "hourly") == 20;
  }));
}

TEST_CASE("the slots of a killed replica come back while others keep the limit busy") {
  RedisServer redis;
  Replicas replicas("lease = \"1500ms\"\ntimeout = \"5s\"",
                    "[limits]\nslots = { concurrency = 3 }");
  replicas.fillUp(redis.url());
  Daemon& doomed = replicas[2];
  std::deque<Wire> holders;
  for (int i = 0; i < 2; ++i) {
    holders.emplace_back(doomed.port())
        .send(requestText("POST", "/v1/completions", R"({"model":"held","prompt":"hi"})"));
  }
  REQUIRE(eventually([&] { return replicas.upstream.running == 2; }));

  SECTION("and not while it lives, however long its requests take") {
    Load load(replicas, 2);
    std::this_thread::sleep_for(2s);
    CHECK(replicas.upstream.peak == 3);
  }
  SECTION("once its lease is over") {
    replicas.all.pop_back();
    Load load(replicas, 2);
    // The upstream goes on with the two requests of the dead.
    CHECK(eventually([&] { return replicas.upstream.peak == 2 + 3; }));
    load.stop();
    CHECK(load.faults == 0);
    CHECK(replicas.allShow([](const auto& snapshot) { return usedOf(snapshot, "slots") == 0; }));
  }
}

}  // namespace
}  // namespace sluice::test
