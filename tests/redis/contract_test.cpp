// What limits/ledger.hpp promises, of both ledgers.

#include "limits/tally.hpp"
#include "redis/support/ledger_rig.hpp"

namespace sluice {
namespace {

using test::kMidday;
using test::LedgerRig;

struct Contract {
  Reservation reserve(std::vector<Line> lines, bool mayDispatch = true) {
    Reservation reservation{std::move(lines), mayDispatch};
    ledger->reserve(reservation, now);
    ledger.catchUp();
    REQUIRE(ledger->nextAnswer() == &reservation);
    return reservation;
  }

  Line spend(const Book& book, std::int64_t need, Subject subject = kEveryone) {
    return reserve({{&book, subject, Role::Refuse, need}}).lines[0];
  }

  std::int64_t left(const Book& book, Subject subject = kEveryone) {
    return spend(book, 0, subject).had;
  }

  void settle(Line line, std::int64_t used) {
    line.used = used;
    Reservation reservation{{line}};
    ledger->settle(reservation, now);
    REQUIRE_FALSE(reservation.lines[0].taken);
    ledger.catchUp();
  }

  LedgerRig ledger{GENERATE(LedgerRig::Kind::Memory, LedgerRig::Kind::Redis), 3};
  Time now = kMidday;
  Book tokens{
      {"acme", "tpm", Unit::Tokens, Per::Tenant}, 0, {Algorithm::TokenBucket, 60, 1min, 60}};
  Book slots{{"", "gpu", Unit::Concurrency, Per::Global}, 1, {Algorithm::Held, 1, 0s, 1}};
  Book users{{"acme", "rpm", Unit::Requests, Per::User}, 2, {Algorithm::SlidingLog, 10, 1min, 10}};
  Book budget{{"acme", "usd", Unit::Usd, Per::Tenant}, 3, {Algorithm::Calendar, 500, kMonth, 500}};
};

TEST_CASE("a refused reservation takes nothing at any tier") {
  Contract c;
  const auto answer = c.reserve({{&c.tokens, 0, Role::Refuse, 10},
                                 {&c.slots, 0, Role::Queue, 1},
                                 {&c.budget, 0, Role::Refuse, 501}});
  CHECK(std::ranges::none_of(answer.lines, &Line::taken));
  CHECK(answer.lines[2].wait == kLongestWait);
  CHECK(c.left(c.tokens) == 60);
  CHECK(c.left(c.slots) == 1);
}

TEST_CASE("queueing lines are taken together, later, and refusing ones only once") {
  Contract c;
  const Line running = c.spend(c.slots, 1);
  auto waiting = c.reserve({{&c.budget, 0, Role::Refuse, 100},
                            {&c.tokens, 0, Role::Queue, 10},
                            {&c.slots, 0, Role::Queue, 1}});
  CHECK(waiting.lines[0].taken);
  CHECK_FALSE(waiting.lines[1].taken);

  c.settle(running, 0);
  CHECK_FALSE(c.reserve(waiting.lines, false).lines[2].taken);
  CHECK(std::ranges::all_of(c.reserve(waiting.lines).lines, &Line::taken));
  CHECK(c.left(c.budget) == 400);
  CHECK(c.left(c.tokens) == 50);
}

TEST_CASE("a shadow line that does not fit stops nothing and is not charged") {
  Contract c;
  const auto answer =
      c.reserve({{&c.tokens, 0, Role::Shadow, 61}, {&c.budget, 0, Role::Refuse, 1}});
  CHECK_FALSE(answer.lines[0].taken);
  CHECK(answer.lines[1].taken);
  CHECK(c.left(c.tokens) == 60);
}

TEST_CASE("reservations that are asked together are answered in order, each after the one before") {
  Contract c;
  std::vector<Reservation> five(5, {{{&c.tokens, 0, Role::Refuse, 40}}});
  for (Reservation& one : five) c.ledger->reserve(one, c.now);
  c.ledger.catchUp();
  for (Reservation& one : five) {
    REQUIRE(c.ledger->nextAnswer() == &one);
    CHECK(one.lines[0].taken == (&one == five.data()));
  }
  CHECK(c.ledger->nextAnswer() == nullptr);
}

TEST_CASE("a retry passes at the stated wait, and not a microsecond before") {
  Contract c;
  c.tokens.quota = {GENERATE(Algorithm::TokenBucket, Algorithm::SlidingLog,
                             Algorithm::SlidingCounter, Algorithm::Calendar),
                    70, 1min, 70};
  c.spend(c.tokens, 69);
  c.now += 123ms;
  const Duration wait = c.spend(c.tokens, 13).wait;
  c.now += wait - 1us;
  CHECK_FALSE(c.spend(c.tokens, 13).taken);
  c.now += 1us;
  CHECK(c.spend(c.tokens, 13).taken);
}

TEST_CASE("settling gives back the rest, and excess is debt") {
  Contract c;
  c.settle(c.spend(c.tokens, 50), 20);
  CHECK(c.left(c.tokens) == 40);

  auto streaming = c.reserve({{&c.tokens, 0, Role::Refuse, 10}});
  streaming.lines[0].used = 45;
  c.ledger->extend(streaming, c.now);
  CHECK(streaming.lines[0].need == 45);
  CHECK(c.left(c.tokens) == -5);
  c.settle(streaming.lines[0], 50);
  CHECK(c.left(c.tokens) == -10);
}

TEST_CASE("a refund lapses once the bucket has been full, or the month is over") {
  Contract c;
  const Line early = c.spend(c.tokens, 50);
  const Line january = c.spend(c.budget, 300);
  c.now += std::chrono::days(20);
  c.spend(c.tokens, 60);
  c.spend(c.budget, 500);
  c.settle(early, 0);
  c.settle(january, 0);
  CHECK(c.left(c.tokens) == 0);
  CHECK(c.left(c.budget) == 0);
}

TEST_CASE("what is held comes back, even if none of it was reserved") {
  Contract c;
  auto running = c.reserve({{&c.slots, 0, Role::Refuse, 0, 1}});
  c.now += 1s;
  c.ledger->extend(running, c.now);
  c.settle(running.lines[0], 1);
  CHECK(c.left(c.slots) == 1);
}

TEST_CASE("a new quota keeps what was used, from the instant of the change") {
  Contract c;
  c.spend(c.tokens, 60);
  c.tokens.quota = {Algorithm::Calendar, 1000, 24h, 1000};
  c.tokens.changedAt = c.now + 20s;
  c.now += 50s;
  CHECK(c.left(c.tokens) == 960);
}

TEST_CASE("in a full book new subjects share one quota, but one with its own does not") {
  Contract c;
  c.users.exceptions[99] = {Algorithm::SlidingLog, 20, 1min, 20};
  for (Subject user = 1; user <= 3; ++user) c.spend(c.users, 10, user);
  CHECK(c.spend(c.users, 6, 4).subject == kEveryone);
  CHECK_FALSE(c.spend(c.users, 6, 5).taken);
  CHECK(c.spend(c.users, 15, 99).taken);
  CHECK(c.left(c.users, 1) == 0);
}

TEST_CASE("levels and balances tell of what was spent, and restoring never lowers one") {
  Contract c;
  c.spend(c.users, 2, 1);
  c.spend(c.users, 9, 2);
  const BookLevel level = c.ledger->level(c.users, 3, c.now);
  CHECK(std::tuple(level.subject, level.available, level.subjects, level.subjectsOut) ==
        std::tuple(2U, 1, 2, 1));

  c.spend(c.budget, 100);
  c.ledger->restore(c.budget, {kEveryone, 40, c.now}, c.now);
  CHECK(c.left(c.budget) == 400);
  c.ledger->restore(c.budget, {kEveryone, 250, c.now - 1h}, c.now);
  CHECK(c.left(c.budget) == 250);
  CHECK(c.ledger->balances(c.budget, c.now, c.now) == std::vector<Balance>{{0, 250, c.now}});
}

TEST_CASE("a book is closed only once it is whole") {
  Contract c;
  c.spend(c.tokens, 60);
  CHECK_FALSE(c.ledger->close(c.tokens, c.now + 59s));
  CHECK(c.ledger->close(c.tokens, c.now + 60s));
}

}  // namespace
}  // namespace sluice
