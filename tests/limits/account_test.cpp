#include "limits/account.hpp"

#include <rapidcheck.h>

#include "limits/naive_models.hpp"
#include "support/catch.hpp"

namespace sluice {
namespace {

constexpr Time kNewYear = std::chrono::sys_days(std::chrono::year(2027) / 1 / 1);
constexpr std::array kRates = {Algorithm::TokenBucket, Algorithm::SlidingLog,
                               Algorithm::SlidingCounter, Algorithm::Calendar};

std::int64_t between(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

Quota anyQuota(Algorithm algorithm) {
  const auto amount = between(1, *rc::gen::element<std::int64_t>(5, 20'000, kMaxAmount / 100));
  const auto period = *rc::gen::element<Duration>(7ms, 1s, 1min, 24h, kMonth);
  const bool hasBurst = algorithm == Algorithm::TokenBucket;
  return {algorithm, amount, period, hasBurst ? between(1, 2 * amount) : amount};
}

/// Takes an account and the naive model through the same charges, debts, refunds and pauses.
struct Walk {
  struct Charge {
    std::size_t number;
    std::int64_t amount;
    Time at;
  };

  explicit Walk(Algorithm algorithm) : quota(anyQuota(algorithm)) {}

  void step() {
    now += Duration(between(0, quota.period.count() / *rc::gen::element(1, 10, 1000)));
    account.advance(now);
    if (charges.empty() || between(0, 2) > 0) {
      const std::int64_t amount = between(1, quota.size / *rc::gen::element(1, 10) + 1);
      account.take(amount, now);
      charges.push_back({naive.take(amount, now), amount, now});
    } else {
      const auto charge = charges.begin() + between(0, std::ssize(charges) - 1);
      const std::int64_t back = between(1, charge->amount);
      account.refund(back, charge->at, now);
      naive.refund(charge->number, back, now);
      charges.erase(charge);
    }
  }

  Quota quota;
  Account account{quota};
  test::NaiveAccount naive{quota};
  Time now = kNewYear;
  std::vector<Charge> charges;
};

TEST_CASE("each algorithm agrees with its naive model") {
  const Algorithm algorithm = GENERATE(from_range(kRates));
  REQUIRE(rc::check(std::string(nameOf(algorithm)), [&] {
    Walk walk(algorithm);
    for (int i = 0; i < 40; ++i) {
      walk.step();
      RC_ASSERT(walk.account.available() == walk.naive.available(walk.now));
    }
  }));
}

TEST_CASE("a retry at the stated instant passes, and one a microsecond earlier fails") {
  const Algorithm algorithm = GENERATE(from_range(kRates));
  REQUIRE(rc::check(std::string(nameOf(algorithm)), [&] {
    Walk walk(algorithm);
    for (int i = 0; i < 20; ++i) {
      walk.step();
      const std::int64_t need = between(0, 3) == 0 ? walk.quota.size : between(1, walk.quota.size);
      const Duration wait = walk.account.waitFor(need, walk.now);
      RC_ASSERT(walk.naive.available(walk.now + wait) >= need);
      if (wait > 0s) RC_ASSERT(walk.naive.available(walk.now + wait - 1us) < need);
    }
  }));
}

TEST_CASE("a new value, period or algorithm keeps what was used") {
  REQUIRE(rc::check([] {
    Walk walk(*rc::gen::elementOf(kRates));
    for (int i = 0; i < 10; ++i) walk.step();
    const std::int64_t used = walk.account.inUse();
    const Quota next = anyQuota(*rc::gen::elementOf(kRates));
    walk.account.change(next, walk.now);
    RC_ASSERT(walk.account.inUse() == used);
  }));
}

TEST_CASE("a bucket's refund lapses once it has been full again") {
  const Quota quota{Algorithm::TokenBucket, 100, 1s, 100};
  Account account(quota);
  account.advance(kNewYear);
  account.take(60, kNewYear);
  account.advance(kNewYear + 1s);
  account.take(100, kNewYear + 1s);
  account.refund(60, kNewYear, kNewYear + 1s);
  CHECK(account.available() == 0);
}

TEST_CASE("a calendar month ends with the UTC month, leap days included") {
  using namespace std::chrono;
  const Quota quota{Algorithm::Calendar, 10, kMonth, 10};
  const Time now = sys_days(2028y / February / 28);
  Account account(quota);
  account.advance(now);
  account.take(10, now);
  CHECK(account.waitFor(1, now) == 48h);
}

TEST_CASE("a very long log holds charges a little longer, and never shorter") {
  const Quota quota{Algorithm::SlidingLog, 1'000'000, 100s, 1'000'000};
  Account account(quota);
  Time now = kNewYear;
  for (int i = 0; i < 250'000; ++i) {
    account.advance(now += 1ms);
    account.take(1, now);
  }
  CHECK(account.inUse() >= 100'000);
  CHECK(account.inUse() <= 100'025);
}

}  // namespace
}  // namespace sluice
