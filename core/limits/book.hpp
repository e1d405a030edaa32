#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "policy/limit.hpp"

namespace sluice {

/// Whose balance it is within a book: the stableHash of a key's name, a user or an address.
using Subject = std::uint64_t;

/// The one subject of a limit per global or per tenant. In other books, the balance that new
/// subjects share once the book is full.
inline constexpr Subject kEveryone = 0;

/// What a balance follows through policy changes. Only a new name here starts afresh.
struct BookName {
  std::string tenant;  ///< empty for a limit per global
  std::string limit;
  Unit unit = Unit::Requests;
  Per per = Per::Tenant;

  auto operator<=>(const BookName&) const = default;
};

/// The balances of one limit. The Engine owns its books and changes their quotas in place.
struct Book {
  BookName name;
  std::size_t index = 0;  ///< small, and unique among open books: a ledger's key to its own state
  Quota quota;
  std::map<Subject, Quota> exceptions;  ///< users with a quota of their own
  Time changedAt;                       ///< until then, balances ran under their earlier quota

  const Quota& quotaOf(Subject subject) const {
    if (exceptions.empty()) return quota;
    const auto found = exceptions.find(subject);
    return found == exceptions.end() ? quota : found->second;
  }
};

}  // namespace sluice
