#include "redis/ledger/fallback.hpp"

namespace sluice::redis {
namespace {

/// A need that fits whatever the balance, and takes nothing.
constexpr std::int64_t kFitsAnyDebt = std::numeric_limits<std::int64_t>::min();

/// Moves a balance by settling a line that took `need` at `takenAt`, and used `used`.
void adjust(MemoryLedger& ledger, const Folio& folio, Subject subject, std::int64_t need,
            std::int64_t used, Time takenAt, Time now) {
  Reservation reservation{.lines = {{.book = &folio.book,
                                     .subject = subject,
                                     .need = need,
                                     .used = used,
                                     .taken = true,
                                     .takenAt = takenAt}}};
  if (used > need) return ledger.extend(reservation, now);
  ledger.settle(reservation, now);
}

}  // namespace

Fallback::Fallback(Mirror& mirror, const Holdings& holdings, std::int64_t replicas, Duration lease,
                   Time now)
    : mirror_(mirror),
      holdings_(holdings),
      replicas_(std::max<std::int64_t>(replicas, 1)),
      since_(now),
      othersHoldUntil_(now + lease),
      shares_(mirror.maxSubjects()),
      spent_(std::make_unique<MemoryLedger>(mirror.maxSubjects())),
      spentSince_(now) {}

std::int64_t Fallback::scaled(std::int64_t amount) const {
  return static_cast<std::int64_t>(std::min<Wide>(Wide{amount} * replicas_, 2 * kMaxAmount));
}

void Fallback::seed(Folio& folio, Subject subject, Time now) {
  if (now >= othersHoldUntil_ && !heldByOthers_.lines.empty()) {
    shares_.settle(heldByOthers_, now);
    heldByOthers_.lines.clear();
  }
  const AccountName name{folio.id, subject};
  std::int64_t used = mirror_.inUse(name, now);
  const auto held = holdings_.find(name);
  // Past the bound, what starts from nothing is not noted: a flood of ids must not grow this.
  if (seeded_.size() >= mirror_.maxSubjects() && used == 0 && held == holdings_.end()) return;
  if (!seeded_.insert(name).second) return;

  if (isHeld(folio.book.name.unit)) {
    const std::int64_t own = held == holdings_.end() ? 0 : scaled(held->second);
    used = now < othersHoldUntil_ ? std::max(used, own) : own;
    if (used > own) {
      heldByOthers_.lines.push_back({.book = &folio.book,
                                     .subject = subject,
                                     .need = used - own,
                                     .taken = true,
                                     .takenAt = kNever});
    }
  }
  shares_.restore(folio.book, {subject, used, now}, now);
}

void Fallback::reserve(Reservation& reservation, std::span<Folio* const> folios, bool admitsAll,
                       Time now) {
  Reservation share{.mayDispatch = reservation.mayDispatch};
  for (const Line& line : reservation.lines) {
    if (line.taken) continue;
    Folio& folio = *folios[share.lines.size()];
    seed(folio, line.subject, now);
    const std::int64_t size = folio.book.quotaOf(line.subject).size;
    const std::int64_t need = std::min(scaled(line.need), std::max(size, line.need));
    share.lines.push_back({&folio.book, line.subject, line.role, admitsAll ? kFitsAnyDebt : need});
  }
  shares_.reserve(share, now);
  shares_.nextAnswer();

  std::size_t i = 0;
  for (Line& line : reservation.lines) {
    if (line.taken) continue;
    Folio& folio = *folios[i];
    const Line& answer = share.lines[i++];
    line.had = answer.fits() ? std::max(answer.had / replicas_, line.need)
                             : std::min(answer.had / replicas_, line.need - 1);
    line.wait = answer.wait;
    line.untilWhole = answer.untilWhole;
    if (!answer.taken) continue;
    line.taken = true;
    line.takenAt = Time(-now.time_since_epoch());
    const std::int64_t paid = std::max<std::int64_t>(answer.need, 0);
    if (paid < scaled(line.need))
      adjust(shares_, folio, line.subject, paid, scaled(line.need), now, now);
    noteSpending(folio, line.subject, line.need, now);
  }
}

void Fallback::charge(Folio& folio, Subject subject, std::int64_t amount, Time now) {
  seed(folio, subject, now);
  adjust(shares_, folio, subject, 0, scaled(amount), now, now);
  noteSpending(folio, subject, amount, now);
}

void Fallback::noteSpending(const Folio& folio, Subject subject, std::int64_t amount, Time now) {
  if (isHeld(folio.book.name.unit) || amount == 0) return;
  adjust(*spent_, folio, subject, 0, scaled(amount), now, now);
  spentIn_.insert(&folio);
}

bool Fallback::refund(Folio& folio, const Line& line, std::int64_t amount, Time now) {
  if (isHeld(folio.book.name.unit)) {
    seed(folio, line.subject, now);
    adjust(shares_, folio, line.subject, scaled(amount), 0, kNever, now);
    return true;
  }
  const Time takenAt = instantOf(line);
  if (line.takenAt >= Time{} || takenAt < since_) return false;
  adjust(shares_, folio, line.subject, scaled(amount), 0, takenAt, now);
  if (takenAt < spentSince_) return false;
  adjust(*spent_, folio, line.subject, scaled(amount), 0, takenAt, now);
  return true;
}

std::vector<Balance> Fallback::unreported(const Folio& folio, Time now) {
  if (!spentIn_.contains(&folio)) return {};
  std::vector<Balance> balances = spent_->balances(folio.book, Time{}, now);
  for (Balance& balance : balances) {
    balance.used = static_cast<std::int64_t>(divideUp(balance.used, replicas_));
    // What was let through past a rate is no reason to refuse everyone for long afterwards.
    const Quota& quota = folio.book.quotaOf(balance.subject);
    if (quota.algorithm != Algorithm::Calendar) balance.used = std::min(balance.used, quota.size);
  }
  return balances;
}

std::vector<Posting> Fallback::report(Time now) {
  std::vector<Posting> charges;
  for (const Folio* folio : spentIn_) {
    for (const Balance& balance : unreported(*folio, now)) {
      if (balance.used == 0) continue;
      charges.push_back(
          {Posting::Kind::Charge, {folio->id, balance.subject}, balance.used, since_});
    }
  }
  spent_ = std::make_unique<MemoryLedger>(mirror_.maxSubjects());
  spentIn_.clear();
  spentSince_ = now;
  return charges;
}

BookLevel Fallback::level(Folio& folio, std::int64_t typicalNeed, Time now) {
  seed(folio, folio.page.level(typicalNeed, now).subject, now);
  return shares_.level(folio.book, typicalNeed, now);
}

}  // namespace sluice::redis
