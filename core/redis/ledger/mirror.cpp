#include "redis/ledger/mirror.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"

namespace sluice::redis {

Folio::Folio(const Book& original, std::size_t maxSubjects)
    : id(stableHash(fmt::format("{}\n{}\n{}\n{}", original.name.tenant, original.name.limit,
                                nameOf(original.name.unit), nameOf(original.name.per)))),
      book(original),
      originChanged(kNever),
      page(book, maxSubjects) {}

Folio& Mirror::open(const Book& book, Duration offset) {
  if (book.index >= byIndex_.size()) byIndex_.resize(book.index + 1);
  auto& folio = byIndex_[book.index];
  if (!folio) {
    folio = std::make_unique<Folio>(book, maxSubjects_);
    byId_[folio->id] = folio.get();
  }
  if (folio->originChanged != book.changedAt || folio->book.quota != book.quota) {
    folio->book = book;
    folio->book.changedAt += offset;
    folio->originChanged = book.changedAt;
  }
  return *folio;
}

Folio* Mirror::find(BookId id) const {
  const auto found = byId_.find(id);
  return found == byId_.end() ? nullptr : found->second;
}

void Mirror::close(const Folio& folio) {
  byId_.erase(folio.id);
  byIndex_[folio.book.index].reset();
}

std::int64_t Mirror::inUse(const AccountName& name, Time now) const {
  Folio* folio = find(name.book);
  const Account* account = folio ? folio->page.find(name.subject, now) : nullptr;
  return account ? account->inUse() : 0;
}

void Mirror::learn(const AccountName& name, std::int64_t inUse, Time now) {
  Folio* folio = find(name.book);
  if (folio == nullptr || inUse == this->inUse(name, now)) return;
  Subject subject = name.subject;
  Account& account = folio->page.open(subject, now);
  if (subject != name.subject) return;
  account = Account(account.quota());
  account.advance(now);
  // An account that became whole must still count as changed, so that it is saved.
  account.take(std::max<std::int64_t>(inUse, 1), now);
  if (inUse == 0) account.refund(1, now, now);
}

std::vector<Posting> Mirror::reseeding(Time now) const {
  std::vector<Posting> calendars;
  std::vector<Posting> others;
  for (const auto& [id, folio] : byId_) {
    if (isHeld(folio->book.name.unit)) continue;
    auto& postings = folio->book.quota.algorithm == Algorithm::Calendar ? calendars : others;
    for (const Balance& balance : folio->page.balances(Time{}, now)) {
      if (balance.used == 0) continue;
      postings.push_back({Posting::Kind::Raise, {id, balance.subject}, balance.used, Time{}});
    }
  }
  calendars.insert(calendars.end(), others.begin(), others.end());
  return calendars;
}

void Mirror::lookAtBooks(std::size_t count, std::deque<Posting>& postings) {
  for (count = std::min(count, byIndex_.size()); count > 0; --count) {
    const auto& folio = byIndex_[nextLook_++ % byIndex_.size()];
    if (folio) postings.push_back({.account = {folio->id}});
  }
}

void Mirror::lookAtHeld(std::deque<Posting>& postings, Time now) const {
  for (const auto& [id, folio] : byId_) {
    if (!isHeld(folio->book.name.unit) || !hasManySubjects(folio->book.name.per)) continue;
    for (const Balance& balance : folio->page.balances(Time{}, now)) {
      if (balance.used > 0) postings.push_back({.account = {id, balance.subject}});
    }
  }
}

}  // namespace sluice::redis
