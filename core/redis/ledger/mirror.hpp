#pragma once

#include <deque>

#include "limits/page.hpp"
#include "redis/ledger/posting.hpp"

namespace sluice::redis {

/// What this replica knows of one book in the store.
struct Folio {
  Folio(const Book& original, std::size_t maxSubjects);

  BookId id;
  Book book;           ///< a copy, whose `changedAt` is on the store's clock
  Time originChanged;  ///< the original's
  Page page;
};

/// The last known balances, on the store's clock. They are what is shown, what an outage starts
/// from, and what an emptied store is given back.
class Mirror {
public:
  explicit Mirror(std::size_t maxSubjects) : maxSubjects_(maxSubjects) {}

  std::size_t maxSubjects() const { return maxSubjects_; }

  /// Brought in line with `book`. The store's clock is `offset` ahead of the Engine's.
  Folio& open(const Book& book, Duration offset);

  /// Null for a book that this replica does not use.
  Folio* find(BookId id) const;

  void close(const Folio& folio);

  std::int64_t inUse(const AccountName& name, Time now) const;
  void learn(const AccountName& name, std::int64_t inUse, Time now);

  /// Raises every rate to what is known of it, calendars first.
  std::vector<Posting> reseeding(Time now) const;

  /// Looks at the shared accounts of up to `count` books, going on from the last call.
  void lookAtBooks(std::size_t count, std::deque<Posting>& postings);

  /// What is held never fades by itself, and a scan does not find what has been given back.
  void lookAtHeld(std::deque<Posting>& postings, Time now) const;

private:
  std::size_t maxSubjects_;
  std::vector<std::unique_ptr<Folio>> byIndex_;
  boost::unordered_flat_map<BookId, Folio*> byId_;
  std::size_t nextLook_ = 0;
};

}  // namespace sluice::redis
