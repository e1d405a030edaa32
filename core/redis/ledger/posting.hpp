#pragma once

#include <boost/container_hash/hash.hpp>

#include "limits/ledger.hpp"

namespace sluice::redis {

/// A book's name in the store.
using BookId = std::uint64_t;

/// Its bytes are the account's field in the store.
struct AccountName {
  BookId book = 0;
  Subject subject = kEveryone;

  bool operator==(const AccountName&) const = default;

  friend std::size_t hash_value(const AccountName& name) { return name.book + name.subject; }
};

/// One step of a batch. The script knows the kinds by their numbers.
struct Posting {
  enum class Kind : std::uint8_t {
    Reserve,   ///< `amount` lines follow; `time` is when it was asked, on the loop's clock
    Dispatch,  ///< the same, and queueing lines may be taken
    Charge,    ///< what was taken from `time` on may still come back
    Refund,    ///< of what was taken at `time`
    Resume,    ///< as Raise, unless the store has followed the account since `time`
    Raise,     ///< to `amount`, with `time` as for Charge
    Line,
    Look,  ///< only to learn the balance, and to drop it from the store if it is whole
  };

  Kind kind = Kind::Look;
  AccountName account;
  std::int64_t amount = 0;
  Time time = kNever;
  Role role = Role::Refuse;
  bool isHeld = false;
  Reservation* reservation = nullptr;  ///< null once it has been answered without the store

  bool opensReservation() const { return kind == Kind::Reserve || kind == Kind::Dispatch; }
};

}  // namespace sluice::redis
