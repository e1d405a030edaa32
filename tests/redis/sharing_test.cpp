// Several Redis ledgers in one process, on the real clock.

#include <csignal>
#include <deque>

#include "redis/blocking_client.hpp"
#include "redis/support/ledger_rig.hpp"

namespace sluice::test {
namespace {

struct Sharing {
  explicit Sharing(int count, const redis::LedgerOptions& options = {.timeout = 1s}) {
    for (int i = 0; i < count; ++i) ledgers.emplace_back(loop, redis.target(), options);
    runFor(10ms);
    catchUp();
  }

  void runFor(Duration length) {
    loop.after(length, [this] { loop.stop(); });
    loop.run();
  }

  void catchUp() {
    REQUIRE(runUntil(
        loop, [&] { return std::ranges::all_of(ledgers, &redis::RedisLedger::isCaughtUp); }));
  }

  Reservation ask(std::size_t replica, Line line) {
    Reservation reservation{{line}};
    ledgers[replica].reserve(reservation, loop.now());
    REQUIRE(runUntil(loop, [&] { return ledgers[replica].nextAnswer() != nullptr; }));
    return reservation;
  }

  Line spend(std::size_t replica, const Book& book, std::int64_t need,
             Subject subject = kEveryone) {
    return ask(replica, {&book, subject, Role::Refuse, need}).lines[0];
  }

  void settle(std::size_t replica, Line line, std::int64_t used = 0) {
    line.used = used;
    Reservation reservation{{line}};
    ledgers[replica].settle(reservation, loop.now());
  }

  std::int64_t storedFields() const {
    return redis.run({"HLEN", "sluice:1:{sluice}:ledger"}).integer;
  }

  Book budget{{"acme", "usd", Unit::Usd}, 0, {Algorithm::Calendar, 900, kMonth, 900}};
  Book slots{{"acme", "gpu", Unit::Concurrency}, 1, {Algorithm::Held, 4, 0s, 4}};
  Book users{{"acme", "rpm", Unit::Requests, Per::User}, 2, {Algorithm::SlidingLog, 5, 300ms, 5}};
  RedisServer redis;
  net::Loop loop;
  std::deque<redis::RedisLedger> ledgers;
};

TEST_CASE("a silent store holds up only the requests that were waiting for it") {
  Sharing s(1, {});
  s.spend(0, s.budget, 100);
  s.redis.signal(SIGSTOP);
  const Line waited = s.spend(0, s.budget, 50);
  CHECK(waited.taken);
  REQUIRE(s.ledgers[0].outage());

  Reservation next{{{&s.budget, kEveryone, Role::Refuse, 10}}};
  s.ledgers[0].reserve(next, s.loop.now());
  CHECK(s.ledgers[0].nextAnswer() == &next);

  // It runs the call that it had been sent, and that is taken back.
  s.redis.signal(SIGCONT);
  s.catchUp();
  s.settle(0, waited, 20);
  CHECK(s.spend(0, s.budget, 0).had == 900 - 100 - 20 - 10);
}

TEST_CASE("alone, a replica has its share of what was left, and a whole share admits anything") {
  Sharing s(3);
  const Book untouched{{"acme", "other", Unit::Usd}, 3, s.budget.quota};
  s.spend(0, s.budget, 600);
  s.redis.kill();
  CHECK_FALSE(s.spend(0, s.budget, 101).taken);
  const Line all = s.spend(0, s.budget, 100);
  CHECK(all.taken);
  s.settle(0, all, 70);
  CHECK(s.spend(0, s.budget, 0).had == 30);

  CHECK_FALSE(s.spend(0, untouched, 901).taken);
  CHECK(s.spend(0, untouched, 800).taken);
  CHECK_FALSE(s.spend(0, untouched, 1).taken);

  s.redis.start();
  s.catchUp();
  CHECK(s.spend(1, s.budget, 0).had == 900 - 670);
  CHECK(s.spend(1, untouched, 0).had == 100);
}

TEST_CASE("alone, a replica leaves the others what they held, and then keeps to its share") {
  Sharing s(2, {.lease = 1s, .timeout = 1s});
  REQUIRE(s.spend(0, s.slots, 4).taken);
  REQUIRE_FALSE(s.spend(1, s.slots, 1).taken);
  s.redis.kill();
  CHECK_FALSE(s.spend(1, s.slots, 1).taken);
  s.runFor(1s);
  CHECK(s.spend(1, s.slots, 1).taken);
  CHECK(s.spend(1, s.slots, 1).taken);
  CHECK_FALSE(s.spend(1, s.slots, 1).taken);
}

TEST_CASE("a replica that leaves gives up its slots at once") {
  Sharing s(2);
  REQUIRE(s.spend(1, s.slots, 4).taken);
  s.settle(1, s.spend(1, s.budget, 100), 40);
  redis::BlockingClient client(s.redis.target());
  s.ledgers[1].leave(client);
  s.ledgers.pop_back();
  CHECK(s.spend(0, s.slots, 4).taken);
  CHECK(s.spend(0, s.budget, 0).had == 860);
}

TEST_CASE("a restart does not bring back a reservation that the store has seen settled") {
  Sharing s(1, {.timeout = 1s, .replicas = 2});
  const Line running = s.spend(0, s.budget, 500);
  const Balance saved{kEveryone, 500, s.loop.now()};
  s.runFor(100ms);
  s.settle(0, running, 100);
  s.catchUp();
  s.ledgers[0].restore(s.budget, saved, s.loop.now());
  CHECK(s.spend(0, s.budget, 0).had == 800);
}

TEST_CASE("idle accounts leave the store, and its key outlasts the longest balance but no more") {
  Sharing s(1);
  const auto idle = s.storedFields();
  std::vector<Reservation> flood;
  for (Subject user = 1; user <= 2000; ++user)
    flood.push_back({{{&s.users, user, Role::Refuse, 1}}});
  for (Reservation& one : flood) s.ledgers[0].reserve(one, s.loop.now());
  s.catchUp();
  CHECK(std::ranges::all_of(flood, [](const auto& one) { return one.lines[0].taken; }));
  while (s.ledgers[0].nextAnswer() != nullptr) {
  }
  CHECK(runUntil(s.loop, [&] {
    s.runFor(100ms);
    return s.storedFields() == idle;
  }));

  const auto life = [&] {
    return std::chrono::seconds(s.redis.run({"TTL", "sluice:1:{sluice}:ledger"}).integer);
  };
  CHECK((life() > 0s && life() < 3min));
  s.spend(0, s.budget, 1);
  CHECK((life() > kMonth && life() < 3 * kMonth));
}

}  // namespace
}  // namespace sluice::test
