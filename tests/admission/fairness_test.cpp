// Shares under a standing backlog.

#include <map>
#include <random>

#include "admission/rig.hpp"
#include "support/catch.hpp"

namespace sluice::test {
namespace {

/// A client that always has `backlog` requests open.
struct Worker {
  std::string tenant;
  std::string user = "ann";
  double tokens = 200;  ///< the mean used; it reserves five times the output it uses
  double seconds = 1;
  int backlog = 150;
};

struct Received {
  double tokens = 0;
  double slotSeconds = 0;
};

/// Runs workers against whatever admits them, and adds up what each receives.
class Backlog {
public:
  Backlog(const std::string& toml, unsigned seed, Duration delay = 0s)
      : rig("queue.max_wait = '10h'\n" + toml, delay), random_(seed) {}

  void start(const Worker& worker) {
    for (int i = 0; i < worker.backlog; ++i) send(worker);
  }

  /// Passes over the start, when whoever came first had everything.
  void measure(Duration length) {
    rig.wait(length / 5);
    received.clear();
    rig.wait(length);
  }

  Rig rig;
  std::map<std::string, Received> received;  ///< by "tenant/user"
  std::function<void(const Usage&)> onSettled;

  /// In place of the fair queue: one line, first come, first served.
  bool firstComeFirstServed = false;

private:
  void send(const Worker& worker) {
    std::uniform_real_distribution around(0.5, 1.5);
    const auto half = static_cast<std::int64_t>(worker.tokens * around(random_) / 2);
    const double seconds = worker.seconds * around(random_);
    const Request request = firstComeFirstServed ? chat(half, half * 5, "all", "a")
                                                 : chat(half, half * 5, worker.user, worker.tenant);
    rig.send(request, [=, this](Call& call) {
      REQUIRE(call.admitted());
      rig.clock.after(fromSeconds(seconds), [=, this, &call] {
        Received& total = received[worker.tenant + "/" + worker.user];
        total.tokens += static_cast<double>(2 * half);
        total.slotSeconds += seconds;
        if (onSettled) onSettled({half, half});
        rig.settle(call, used(half, half));
        send(worker);
      });
    });
  }

  std::mt19937 random_;
};

const std::string kThreeToOne = "tenants.a.weight = 3\ntenants.b = {}\n";
const std::string kSlots = "limits.gpu = { concurrency = 40 }\n";
const std::string kTokenRate = "limits.tps = { tokens = '10k/s', burst = 20000 }\n";

TEST_CASE("tenants weighted 3:1 are served 3:1 in whatever is scarce, which a FIFO fails") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  const bool inSlots = GENERATE(true, false);
  const bool heavyIsLarge = GENERATE(true, false);
  const auto ratio = [&](bool fifo) {
    Backlog run(kThreeToOne + (inSlots ? kSlots : kTokenRate), seed, seed == 3 ? 1ms : 0ms);
    run.firstComeFirstServed = fifo;
    run.start({.tenant = heavyIsLarge ? "a" : "b", .tokens = 2000, .seconds = 10});
    run.start({.tenant = heavyIsLarge ? "b" : "a", .tokens = 200, .seconds = 1});
    run.measure(fifo ? 100s : 300s);
    const auto of = inSlots ? &Received::slotSeconds : &Received::tokens;
    return run.received["a/ann"].*of / run.received["b/ann"].*of;
  };
  CAPTURE(seed, inSlots, heavyIsLarge);
  CHECK(ratio(false) == Approx(3).epsilon(0.03));
  CHECK(ratio(true) != Approx(3).epsilon(0.03));
}

TEST_CASE("a tenant's users share equally, however many requests each sends") {
  Backlog run(kThreeToOne + kSlots, 1);
  run.start({.tenant = "a", .user = "greedy", .seconds = 5, .backlog = 500});
  run.start({.tenant = "a", .user = "modest", .seconds = 1, .backlog = 50});
  run.measure(150s);
  CHECK(run.received["a/greedy"].slotSeconds ==
        Approx(run.received["a/modest"].slotSeconds).epsilon(0.05));
}

TEST_CASE("each waiting lower priority keeps its min_share") {
  Backlog run(kSlots + R"(
    queue.batch.min_share = 0.1
    tenants.a.priority = "interactive"
    tenants.b = {}
    tenants.c.priority = "batch"
  )",
              GENERATE(1U, 2U));
  run.start({.tenant = "a", .seconds = 2});
  run.start({.tenant = "b", .seconds = 0.5});
  run.start({.tenant = "c", .seconds = 5});
  run.measure(200s);
  CHECK(run.received["b/ann"].slotSeconds / (40 * 200) == Approx(0.05).epsilon(0.1));
  CHECK(run.received["c/ann"].slotSeconds / (40 * 200) == Approx(0.10).epsilon(0.1));
}

TEST_CASE("idle time earns no credit") {
  Backlog run(kSlots + "tenants.a = {}\ntenants.b = {}", 1);
  run.start({.tenant = "a"});
  run.rig.wait(100s);
  run.start({.tenant = "b"});
  run.measure(15s);
  CHECK(run.received["b/ann"].slotSeconds ==
        Approx(run.received["a/ann"].slotSeconds).epsilon(0.1));
}

TEST_CASE("slightly over capacity, users who come back are refused at once, not timed out") {
  Rig rig("limits.gpu = { concurrency = 200 }\ntenants.a = {}\ntenants.b = {}");
  std::mt19937 random(GENERATE(1U, 2U));
  const double load = GENERATE(1.03, 1.5);
  std::uniform_real_distribution seconds(2.0, 14.0);
  std::exponential_distribution gap(load * 200 / 8);
  while (rig.now() < kRigStart + 400s) {
    rig.wait(fromSeconds(gap(random)));
    const char* tenant = random() % 2 == 0 ? "a" : "b";
    rig.send(from(tenant, std::to_string(random() % 150)), [&](Call& call) {
      if (call.admitted()) rig.clock.after(fromSeconds(seconds(random)), [&] { rig.settle(call); });
    });
  }
  const auto count = [&](Reason reason) {
    return std::ranges::count(rig.calls, reason, [](const Call& c) { return c.decision.reason; });
  };
  CAPTURE(load);
  CHECK(count(Reason::QueueTimeout) < count(Reason::WaitTooLong) / 10);
  CHECK(count(Reason::None) > 0.98 * 400 * 200 / 8);
}

TEST_CASE("a backlogged token bucket is nearly all used, and never overdrawn") {
  Backlog run(kThreeToOne + kTokenRate, GENERATE(1U, 2U, 3U));
  double settled = 0;
  double worstExcess = -1;
  const auto allowed = [&] { return 20'000 + 10'000 * toSeconds(run.rig.now() - kRigStart); };
  run.onSettled = [&](const Usage& usage) {
    settled += static_cast<double>(usage.total());
    worstExcess = std::max(worstExcess, settled - allowed());
  };
  run.start({.tenant = "a", .tokens = 2000, .seconds = 4});
  run.start({.tenant = "b", .tokens = 500, .seconds = 2});
  run.rig.wait(300s);
  CHECK(worstExcess <= 0);
  CHECK(settled / allowed() >= 0.95);
}

}  // namespace
}  // namespace sluice::test
