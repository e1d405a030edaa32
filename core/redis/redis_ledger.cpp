#include "redis/redis_ledger.hpp"

#include <utility>

#include "redis/ledger/core.hpp"

namespace sluice::redis {

RedisLedger::RedisLedger(net::Loop& loop, const Target& target, const LedgerOptions& options)
    : core_(std::make_unique<Core>(*this, loop, target, options)) {}

RedisLedger::~RedisLedger() = default;

void RedisLedger::reserve(Reservation& reservation, Time now) {
  core_->note(now);
  core_->reserve(reservation);
}

Reservation* RedisLedger::nextAnswer() {
  if (core_->answers.empty()) return nullptr;
  Reservation* answer = core_->answers.front();
  core_->answers.pop_front();
  return answer;
}

void RedisLedger::extend(Reservation& reservation, Time now) {
  core_->note(now);
  for (Line& line : reservation.lines) {
    if (line.taken && line.used > line.need) core_->charge(line);
  }
}

void RedisLedger::settle(Reservation& reservation, Time now) {
  core_->note(now);
  for (Line& line : reservation.lines) {
    if (!std::exchange(line.taken, false)) continue;
    const std::int64_t back = isHeld(line.book->name.unit) ? line.need : line.need - line.used;
    if (back < 0) core_->charge(line);
    if (back > 0) core_->refund(line, back);
  }
}

BookLevel RedisLedger::level(const Book& book, std::int64_t typicalNeed, Time now) {
  Folio& folio = core_->folioOf(book);
  if (core_->fallback) return core_->fallback->level(folio, typicalNeed, core_->note(now));
  return folio.page.level(typicalNeed, core_->note(now));
}

std::vector<Balance> RedisLedger::balances(const Book& book, Time since, Time now) {
  Folio& folio = core_->folioOf(book);
  const Time storeNow = core_->note(now);
  std::map<Subject, std::int64_t> used;
  // The margin is for the clocks' difference, which is measured anew now and then.
  const Duration margin = storeNow == now ? 0s : 1s;
  for (const Balance& known : folio.page.balances(since + (storeNow - now) - margin, storeNow)) {
    used[known.subject] = known.used;
  }
  if (core_->fallback) {
    for (const Balance& spent : core_->fallback->unreported(folio, storeNow)) {
      used[spent.subject] = core_->mirror.inUse({folio.id, spent.subject}, storeNow) + spent.used;
    }
  }
  std::vector<Balance> found;
  found.reserve(used.size());
  for (const auto& [subject, amount] : used) found.push_back({subject, amount, now});
  return found;
}

void RedisLedger::restore(const Book& book, const Balance& balance, Time now) {
  const AccountName account{core_->folioOf(book).id, balance.subject};
  const Time storeNow = core_->note(now);
  const std::int64_t used = leftOf(balance, book.quotaOf(balance.subject), now);
  if (used == 0) return;
  core_->mirror.learn(account, std::max(used, core_->mirror.inUse(account, storeNow)), storeNow);
  if (core_->options.replicas == 0) return core_->post({Posting::Kind::Raise, account, used});
  core_->post({Posting::Kind::Resume, account, used, balance.at + (storeNow - now)});
}

bool RedisLedger::close(const Book& book, Time now) {
  Folio& folio = core_->folioOf(book);
  if (core_->fallback || core_->awaits(folio.id) || !folio.page.isWhole(core_->note(now))) {
    return false;
  }
  core_->mirror.close(folio);
  return true;
}

const std::optional<Outage>& RedisLedger::outage() const {
  return core_->outage;
}

bool RedisLedger::isCaughtUp() const {
  return core_->isCaughtUp();
}

void RedisLedger::leave(BlockingClient& client) {
  core_->leave(client);
}

}  // namespace sluice::redis
