#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "limits/book.hpp"

namespace sluice {

/// What follows when a line does not fit.
enum class Role : std::uint8_t {
  Refuse,  ///< nothing is taken
  Queue,   ///< no queueing line is taken
  Shadow,  ///< this line is not taken
};

/// What one request needs of one balance, and the ledger's answer.
struct Line {
  const Book* book = nullptr;
  Subject subject = kEveryone;  ///< a ledger whose book is full changes this to kEveryone
  Role role = Role::Refuse;
  std::int64_t need = 0;  ///< what is to be taken, and once taken, what has been
  std::int64_t used = 0;  ///< set by the Engine before `extend` and `settle`

  bool taken = false;
  Time takenAt{};         ///< on the ledger's clock: it tells which period a refund returns to
  std::int64_t had = 0;   ///< available before this request; negative in debt
  Duration wait{};        ///< until `need` fits a rate; zero if it does, and for held units
  Duration untilWhole{};  ///< until the quota is whole again, after whatever was taken

  bool fits() const { return had >= need; }
};

/// The lines of one request. It stays in place from `reserve` until it is answered.
struct Reservation {
  std::vector<Line> lines;
  bool mayDispatch = true;   ///< false: queueing lines are looked at but not taken
  bool unavailable = false;  ///< the answer of a store that is away and set to deny
};

/// A book at a glance. Of many subjects it tells of the emptiest.
struct BookLevel {
  Subject subject = kEveryone;
  std::int64_t size = 0;
  std::int64_t available = 0;    ///< negative in debt
  std::int64_t subjects = 0;     ///< those whose quota is not whole
  std::int64_t subjectsOut = 0;  ///< those with too little for a typical request
};

/// What one subject had used at an instant: what is saved, restored and replayed from.
struct Balance {
  Subject subject = kEveryone;
  std::int64_t used = 0;
  Time at{};

  bool operator==(const Balance&) const = default;
};

/// Keeps the balances for one Engine, in memory or in a shared store. Operations take effect in the
/// order given.
class Ledger {
public:
  virtual ~Ledger() = default;

  /// Looks at every line not yet taken, as one atomic step. If each refusing line fits, it takes
  /// them and the shadow lines that fit; and if `mayDispatch` is set and each queueing line fits,
  /// those too. The answer comes from `nextAnswer`, never from inside this call.
  virtual void reserve(Reservation& reservation, Time now) = 0;

  /// The oldest answered reservation, or null.
  virtual Reservation* nextAnswer() = 0;

  /// For each taken line whose `used` is over its `need`: takes the excess, into debt if it must,
  /// and raises `need` to match.
  virtual void extend(Reservation& reservation, Time now) = 0;

  /// Closes each taken line at its `used`: the rest comes back and any excess is debt. Held units
  /// come back whole. Afterwards no line is taken, and the ledger keeps no pointer to any.
  virtual void settle(Reservation& reservation, Time now) = 0;

  /// For display. It may be some seconds old where the book is large or the store remote.
  virtual BookLevel level(const Book& book, std::int64_t typicalNeed, Time now) = 0;

  /// The balances of a rate that were charged or refunded at or after `since`.
  virtual std::vector<Balance> balances(const Book& book, Time since, Time now) = 0;

  /// Raises a subject's use to what is left of `balance` by now. It never lowers it.
  virtual void restore(const Book& book, const Balance& balance, Time now) = 0;

  /// Offers back a book that the policy and the running requests no longer use. True if the ledger
  /// has dropped all trace of it, which it does only when no balance would be lost.
  virtual bool close(const Book& book, Time now) = 0;

  /// How often to try a limit again in case another gateway gave something back.
  virtual std::optional<Duration> pollInterval() const { return std::nullopt; }

  /// Set by the driver, to advance the Engine. A ledger that answers later calls it when answers
  /// are ready, and never from inside another of its functions.
  std::function<void()> onAnswers;
};

}  // namespace sluice
