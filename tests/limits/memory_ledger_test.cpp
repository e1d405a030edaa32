#include "limits/memory_ledger.hpp"

#include "support/catch.hpp"

namespace sluice {
namespace {

constexpr Time kNoon(1'800'000'000s);

struct PerUserBook {
  explicit PerUserBook(std::size_t maxSubjects = 100) : ledger(maxSubjects) {}

  Line spend(Subject subject, std::int64_t amount, Time now = kNoon) {
    Reservation reservation{.lines = {{.book = &book, .subject = subject, .need = amount}}};
    ledger.reserve(reservation, now);
    REQUIRE(ledger.nextAnswer() == &reservation);
    return reservation.lines[0];
  }

  Book book{.name = {"acme", "user-rpm", Unit::Requests, Per::User},
            .quota = {Algorithm::TokenBucket, 10, 1min, 10}};
  MemoryLedger ledger;
};

TEST_CASE("a flood of new ids shares one quota and resets nobody") {
  PerUserBook users(3);
  for (Subject user = 1; user <= 3; ++user) REQUIRE(users.spend(user, 10).taken);

  int passed = 0;
  for (Subject user = 4; user < 2000; ++user) passed += users.spend(user, 1).taken ? 1 : 0;
  CHECK(passed == 10);
  CHECK_FALSE(users.spend(1, 1).taken);

  SECTION("and once the old ones are whole, new ones have their own again") {
    CHECK(users.spend(5000, 10, kNoon + 1min).subject == 5000);
  }
}

TEST_CASE("a book's level tells of its emptiest subject and how many are out") {
  PerUserBook users;
  users.spend(1, 2);
  users.spend(2, 9);
  users.spend(3, 8);
  const BookLevel level = users.ledger.level(users.book, 3, kNoon);
  CHECK(level.subject == 2);
  CHECK(level.available == 1);
  CHECK(level.subjects == 3);
  CHECK(level.subjectsOut == 2);
  CHECK(users.ledger.level(users.book, 3, kNoon + 1min).subjects == 0);
}

TEST_CASE("a balance runs under its old quota until the change") {
  PerUserBook users;
  users.spend(1, 10);
  users.book.quota = {Algorithm::TokenBucket, 600, 1min, 100};
  users.book.changedAt = kNoon + 30s;
  CHECK(users.spend(1, 1, kNoon + 30s + 200ms).had == 100 - 10 + 5 + 2);
}

TEST_CASE("saved balances come back less what has refilled, and never lower one") {
  PerUserBook before;
  before.spend(1, 10);
  before.spend(2, 4);
  PerUserBook after;
  after.spend(2, 8, kNoon + 12s);
  for (const Balance& balance : before.ledger.balances(before.book, Time{}, kNoon)) {
    after.ledger.restore(after.book, balance, kNoon + 12s);
  }
  CHECK(after.spend(1, 1, kNoon + 12s).had == 2);
  CHECK(after.spend(2, 1, kNoon + 12s).had == 2);
}

TEST_CASE("only calendar balances that were charged since are offered for saving") {
  PerUserBook users;
  users.book.quota = {Algorithm::Calendar, 10, 24h, 10};
  users.spend(1, 3);
  users.spend(2, 4, kNoon + 2s);
  users.ledger.level(users.book, 1, kNoon + 3s);
  CHECK(users.ledger.balances(users.book, kNoon + 1s, kNoon + 3s) ==
        std::vector<Balance>{{2, 4, kNoon + 3s}});
}

TEST_CASE("a book closes only when no balance would be lost") {
  PerUserBook users;
  users.spend(1, 10);
  CHECK_FALSE(users.ledger.close(users.book, kNoon + 59s));
  CHECK(users.ledger.close(users.book, kNoon + 60s));
}

}  // namespace
}  // namespace sluice
