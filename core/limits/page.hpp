#pragma once

#include <deque>
#include <list>

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/prefetch.hpp"
#include "limits/account.hpp"
#include "limits/ledger.hpp"

namespace sluice {

/// How much of a saved balance is still in use by `now`.
std::int64_t leftOf(const Balance& balance, const Quota& quota, Time now);

/// One book's accounts in memory, bounded in number. It forgets only those that are whole.
class Page {
public:
  Page(const Book& book, std::size_t maxSubjects);

  /// The subject's account, advanced to `now`. With no room for a new one, `subject` becomes
  /// kEveryone. The reference lasts until the next call.
  Account& open(Subject& subject, Time now) {
    return current(subject == kEveryone ? everyone_ : findOrAdd(subject, now), subject, now);
  }

  /// Asks for the memory that `open` will read.
  void warm(Subject subject) const {
    prefetch(&quotas_.front());
    if (subject == kEveryone) return;
    if (const auto found = bySubject_.find(subject); found != bySubject_.end()) {
      prefetch(found->second);
    }
  }

  /// Null for a subject that is not tracked, whose quota is therefore whole.
  Account* find(Subject subject, Time now);

  BookLevel level(std::int64_t typicalNeed, Time now);
  std::vector<Balance> balances(Time since, Time now);
  bool isWhole(Time now);

private:
  Account& current(Account& account, Subject subject, Time now) {
    const Quota& quota = book_.quotaOf(subject);
    if (account.quota() != quota) account.change(keep(quota), std::min(book_.changedAt, now));
    account.advance(now);
    return account;
  }

  Account& findOrAdd(Subject& subject, Time now);
  const Quota& keep(const Quota& quota);
  void survey(Time now);

  const Book& book_;
  std::size_t maxSubjects_;
  std::list<Quota> quotas_;  ///< those that accounts are counted under, newest first
  Account everyone_;
  boost::unordered_flat_map<Subject, Account*> bySubject_;
  std::unique_ptr<std::deque<Account>> accounts_;  ///< made on demand: most books have no subjects
  std::vector<Account*> spare_;

  std::int64_t typicalNeed_ = 1;
  BookLevel surveyed_;
  Time surveyedAt_{};
  std::size_t surveyAtSize_;
};

}  // namespace sluice
