#include "limits/memory_ledger.hpp"

#include <utility>

#include "limits/page.hpp"

namespace sluice {

struct MemoryLedger::State {
  std::size_t maxSubjects;
  std::vector<std::unique_ptr<Page>> pages;  ///< by Book::index
  std::vector<Reservation*> answers;
  std::size_t answersGiven = 0;
  std::vector<Account*> accounts;  ///< of the reservation in hand, by line

  Page& pageOf(const Book& book) {
    if (book.index >= pages.size()) pages.resize(book.index + 1);
    auto& page = pages[book.index];
    if (!page) page = std::make_unique<Page>(book, maxSubjects);
    return *page;
  }

  /// Asks for the memory of the lines that are still to be taken.
  void warm(const Reservation& reservation) {
    for (const Line& line : reservation.lines) {
      if (!line.taken) prefetch(&pageOf(*line.book), 128);
    }
    for (const Line& line : reservation.lines) {
      if (!line.taken) pageOf(*line.book).warm(line.subject);
    }
  }

  void takeExcess(Line& line, Time now) {
    pageOf(*line.book).open(line.subject, now).take(line.used - line.need, now);
    line.need = line.used;
  }
};

MemoryLedger::MemoryLedger(std::size_t maxSubjects)
    : state_(std::make_unique<State>(State{.maxSubjects = maxSubjects})) {}

MemoryLedger::~MemoryLedger() = default;

void MemoryLedger::reserve(Reservation& reservation, Time now) {
  auto& accounts = state_->accounts;
  accounts.clear();
  state_->warm(reservation);
  bool passes = true;
  bool dispatches = reservation.mayDispatch;
  for (Line& line : reservation.lines) {
    if (line.taken) continue;
    Account& account = state_->pageOf(*line.book).open(line.subject, now);
    accounts.push_back(&account);
    line.had = account.available();
    line.wait = line.fits() ? Duration{} : account.waitFor(line.need, now);
    if (!line.fits() && line.role == Role::Refuse) passes = false;
    if (!line.fits() && line.role == Role::Queue) dispatches = false;
  }

  auto next = accounts.begin();
  for (Line& line : reservation.lines) {
    if (line.taken) continue;
    Account& account = **next++;
    if (passes && line.fits() && (line.role != Role::Queue || dispatches)) {
      account.take(line.need, now);
      line.taken = true;
      line.takenAt = now;
    }
    line.untilWhole = account.waitFor(account.quota().size, now);
  }
  state_->answers.push_back(&reservation);
}

Reservation* MemoryLedger::nextAnswer() {
  auto& answers = state_->answers;
  if (answers.empty()) return nullptr;
  Reservation* answer = answers[state_->answersGiven++];
  if (state_->answersGiven == answers.size()) {
    answers.clear();
    state_->answersGiven = 0;
  }
  return answer;
}

void MemoryLedger::extend(Reservation& reservation, Time now) {
  for (Line& line : reservation.lines) {
    if (line.taken && line.used > line.need) state_->takeExcess(line, now);
  }
}

void MemoryLedger::settle(Reservation& reservation, Time now) {
  for (Line& line : reservation.lines) {
    if (!std::exchange(line.taken, false)) continue;
    const std::int64_t back = isHeld(line.book->name.unit) ? line.need : line.need - line.used;
    if (back < 0) state_->takeExcess(line, now);
    if (back <= 0) continue;
    if (Account* account = state_->pageOf(*line.book).find(line.subject, now)) {
      account->refund(back, line.takenAt, now);
    }
  }
}

BookLevel MemoryLedger::level(const Book& book, std::int64_t typicalNeed, Time now) {
  return state_->pageOf(book).level(typicalNeed, now);
}

std::vector<Balance> MemoryLedger::balances(const Book& book, Time since, Time now) {
  return state_->pageOf(book).balances(since, now);
}

void MemoryLedger::restore(const Book& book, const Balance& balance, Time now) {
  const std::int64_t used = leftOf(balance, book.quotaOf(balance.subject), now);
  if (used == 0) return;

  Subject subject = balance.subject;
  Account& account = state_->pageOf(book).open(subject, now);
  account.take(used - account.inUse(), now);
}

bool MemoryLedger::close(const Book& book, Time now) {
  if (!state_->pageOf(book).isWhole(now)) return false;
  state_->pages[book.index].reset();
  return true;
}

}  // namespace sluice
