// The same operations at the same times, for both ledgers. This keeps the Lua and the C++ one
// logic.

#include <cmath>
#include <cstdlib>
#include <list>
#include <random>

#include <fmt/format.h>

#include "limits/sliding_log.hpp"
#include "redis/support/ledger_rig.hpp"

namespace sluice {
namespace {

std::string spelled(const Reservation& reservation) {
  std::string text;
  for (const Line& line : reservation.lines) {
    const Quota& quota = line.book->quotaOf(line.subject);
    text += fmt::format("{} {}/{}us ({}) of {}: need {} had {} taken {} at {} wait {} whole {}\n",
                        nameOf(quota.algorithm), quota.amount, quota.period.count(), quota.size,
                        line.subject, line.need, line.had, line.taken,
                        line.takenAt.time_since_epoch().count(), line.wait.count(),
                        line.untilWhole.count());
  }
  return text;
}

class Twins {
public:
  using Pair = std::array<Reservation, 2>;

  void reserve(Pair& pair) {
    both([&](Ledger& ledger, std::size_t i) { ledger.reserve(pair[i], now); });
    asked_.push_back(&pair);
  }

  template <class Operation>
  void both(Operation operation) {
    operation(*memory_, 0);
    operation(*redis_, 1);
  }

  /// Whatever was asked since the last call goes in one batch.
  void compare() {
    redis_.catchUp();
    for (Pair* pair : std::exchange(asked_, {})) {
      const bool inOrder =
          memory_->nextAnswer() == &pair->front() && redis_->nextAnswer() == &pair->back();
      REQUIRE(inOrder);
      REQUIRE(spelled(pair->front()) == spelled(pair->back()));
    }
  }

  Time now = test::kMidday;

private:
  test::LedgerRig memory_{test::LedgerRig::Kind::Memory};
  test::LedgerRig redis_{test::LedgerRig::Kind::Redis};
  std::vector<Pair*> asked_;
};

class RandomRun {
public:
  explicit RandomRun(std::uint64_t seed) : random_(seed) {
    twins_.now += Duration(upTo(400'000'000'000'000));
    for (std::size_t i = 0; i < books_.size(); ++i) {
      books_[i] = {{"acme", std::to_string(i), i == 0 ? Unit::TokensInFlight : Unit::Tokens,
                    i % 2 == 0 ? Per::User : Per::Tenant},
                   i};
      changeQuota(books_[i]);
    }
  }

  void step() {
    if (oneIn(15)) changeQuota(anyBook());
    if (!oneIn(5))
      twins_.now += Duration(upTo(std::max<Duration>(anyBook().quota.period, 1s).count()));
    std::list<Twins::Pair> asked;
    for (auto operations = upTo(8); operations >= 0; --operations) {
      if (open_.empty() || oneIn(2)) {
        twins_.reserve(asked.emplace_back(newPair()));
      } else if (oneIn(20)) {
        restore();
      } else {
        goOnWith(std::next(open_.begin(), below(std::ssize(open_))), asked);
      }
    }
    twins_.compare();
    asked.remove_if(
        [](const auto& pair) { return std::ranges::none_of(pair[0].lines, &Line::taken); });
    open_.splice(open_.end(), asked);
  }

private:
  std::int64_t below(std::int64_t end) {
    return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(end));
  }
  bool oneIn(int count) { return below(count) == 0; }
  Book& anyBook() { return books_[static_cast<std::size_t>(below(std::ssize(books_)))]; }
  Subject anySubject(const Book& book) {
    return book.name.per == Per::User ? static_cast<Subject>(1 + below(3)) : kEveryone;
  }

  /// Half of the time of any order of magnitude, and otherwise of the largest.
  std::int64_t upTo(std::int64_t most) {
    return below((oneIn(2) ? most : most >> below(std::bit_width(std::uint64_t(most) | 1))) + 1);
  }

  Quota anyQuota(const Book& book) {
    const std::int64_t amount = oneIn(30) ? 0 : upTo(oneIn(2) ? kMaxAmount : 1000);
    if (isHeld(book.name.unit)) return {Algorithm::Held, amount, 0s, amount};
    const auto algorithm = oneIn(3) ? book.quota.algorithm : static_cast<Algorithm>(below(4));
    const std::array<Duration, 5> periods{1ms + Duration(upTo(40'000'000'000'000)), 1min, 24h,
                                          kMonth, std::max<Duration>(book.quota.period, 1ms)};
    const bool hasBurst = algorithm == Algorithm::TokenBucket && oneIn(2);
    return {algorithm, amount, periods[static_cast<std::size_t>(below(5))],
            hasBurst ? upTo(std::min(amount * 4 + 9, kMaxAmount)) : amount};
  }

  void changeQuota(Book& book) {
    book.quota = anyQuota(book);
    if (book.name.per == Per::User) book.exceptions[3] = anyQuota(book);
    book.changedAt = twins_.now;
  }

  Twins::Pair newPair() {
    Reservation reservation{.mayDispatch = !oneIn(6)};
    for (const Book& book : books_) {
      if (!oneIn(2)) continue;
      const Subject subject = anySubject(book);
      const std::int64_t size = book.quotaOf(subject).size;
      reservation.lines.push_back({&book, subject, static_cast<Role>(below(3)),
                                   upTo(oneIn(8) ? std::min(size + 2, kMaxAmount) : size / 3)});
    }
    if (reservation.lines.empty()) return newPair();
    return {reservation, reservation};
  }

  void restore() {
    const Book& book = anyBook();
    if (isHeld(book.name.unit)) return;
    const Balance saved{anySubject(book), upTo(book.quota.size),
                        twins_.now - Duration(upTo(book.quota.period.count()))};
    twins_.both([&](Ledger& ledger, std::size_t) { ledger.restore(book, saved, twins_.now); });
  }

  void goOnWith(std::list<Twins::Pair>::iterator open, std::list<Twins::Pair>& asked) {
    Twins::Pair& pair = *open;
    if (!std::ranges::all_of(pair[0].lines, &Line::taken) && oneIn(3)) {
      asked.splice(asked.end(), open_, open);
      return twins_.reserve(pair);
    }
    for (std::size_t i = 0; i < pair[0].lines.size(); ++i) {
      const std::int64_t need = pair[0].lines[i].need;
      pair[0].lines[i].used = pair[1].lines[i].used =
          upTo(oneIn(3) ? std::min(need * 3 + 1, kMaxAmount) : need);
    }
    if (oneIn(5) && open_.size() < 3) {
      return twins_.both(
          [&](Ledger& ledger, std::size_t i) { ledger.extend(pair[i], twins_.now); });
    }
    twins_.both([&](Ledger& ledger, std::size_t i) { ledger.settle(pair[i], twins_.now); });
    open_.erase(open);
  }

  std::mt19937_64 random_;
  std::array<Book, 4> books_;
  Twins twins_;
  std::list<Twins::Pair> open_;
};

TEST_CASE("both ledgers give the same decisions, waits and balances") {
  const char* asked = std::getenv("SLUICE_DIFFERENTIAL_SEEDS");
  for (std::uint64_t seed = 1; seed <= (asked != nullptr ? std::stoull(asked) : 30); ++seed) {
    RandomRun run(seed);
    for (int step = 0; step < 150; ++step) {
      CAPTURE(seed, step);
      run.step();
    }
  }
}

TEST_CASE("both ledgers round a long log's instants alike") {
  const Book book{{"acme", "tpm", Unit::Tokens}, 0, {Algorithm::SlidingLog, 50'000, 10s, 50'000}};
  Twins twins;
  std::list<Twins::Pair> open;
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < SlidingLog::kExactEntries + 1000; ++i) {
    twins.now += Duration(1 + random() % 4200);
    const Reservation reservation{{{&book, kEveryone, Role::Refuse, 11}}};
    twins.reserve(open.emplace_back(Twins::Pair{reservation, reservation}));
    if (open.size() > 500) {
      twins.both([&](Ledger& ledger, std::size_t side) {
        open.front()[side].lines[0].used = i % 12;
        ledger.settle(open.front()[side], twins.now);
      });
      open.pop_front();
    }
    twins.compare();
  }
}

TEST_CASE("both ledgers end each month at the same instant, through leap years and centuries") {
  using namespace std::chrono;
  const Book book{{"acme", "usd", Unit::Usd}, 0, {Algorithm::Calendar, 1000, kMonth, 1000}};
  Twins twins;
  for (auto month = 2027y / February; month < 2102y / January; month += months(1)) {
    for (const Duration offset : {-1us, 0us}) {
      twins.now = sys_days(month / 1) + offset;
      const Reservation reservation{{{&book, kEveryone, Role::Refuse, 1}}};
      Twins::Pair pair{reservation, reservation};
      twins.reserve(pair);
      twins.compare();
    }
  }
}

}  // namespace
}  // namespace sluice
