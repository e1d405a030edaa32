#include "storage/checkpoints.hpp"

#include <algorithm>

namespace sluice::storage {
namespace {

/// No calendar period is longer.
constexpr Duration kLeastKept = 32 * 24h;

template <class... More>
Rows queryBook(Database& database, std::string_view sql, const BookName& name,
               const More&... more) {
  return database.query(sql, name.tenant, name.limit, nameOf(name.unit), nameOf(name.per), more...);
}

}  // namespace

Checkpoints::Checkpoints(Database& database) : database_(database) {
  Rows rows = database_.query("SELECT tenant, name, unit, per FROM open_books");
  while (rows.next()) {
    const auto unit = fromName<Unit>(rows.text(2));
    const auto per = fromName<Per>(rows.text(3));
    if (unit && per) open_.insert({rows.text(0), rows.text(1), *unit, *per});
  }
}

void Checkpoints::set(const BookBalances& book) {
  auto& bySubject = unwritten_[book.name];
  for (const Balance& balance : book.balances) bySubject[balance.subject] = balance;
}

std::vector<Balance> Checkpoints::read(const BookName& name) {
  std::map<Subject, Balance> bySubject;
  if (const auto newer = unwritten_.find(name); newer != unwritten_.end()) {
    bySubject = newer->second;
  }
  Rows rows = queryBook(
      database_,
      "SELECT subject, used, at FROM balances WHERE (tenant, name, unit, per) = (?, ?, ?, ?)",
      name);
  while (rows.next()) {
    const auto subject = static_cast<Subject>(rows.integer(0));
    bySubject.try_emplace(subject, Balance{subject, rows.integer(1), rows.time(2)});
  }
  std::vector<Balance> balances;
  balances.reserve(bySubject.size());
  for (const auto& [subject, balance] : bySubject) balances.push_back(balance);
  return balances;
}

void Checkpoints::setOpen(std::set<BookName> names) {
  std::ranges::set_symmetric_difference(open_, names, std::inserter(toggled_, toggled_.end()));
  open_ = std::move(names);
}

void Checkpoints::write() {
  for (const auto& [name, bySubject] : unwritten_) {
    for (const auto& [subject, balance] : bySubject) {
      queryBook(database_, "REPLACE INTO balances VALUES (?, ?, ?, ?, ?, ?, ?)", name,
                static_cast<std::int64_t>(subject), balance.used, balance.at)
          .next();
    }
  }
  for (const BookName& name : toggled_) {
    queryBook(database_,
              isOpen(name)
                  ? "REPLACE INTO open_books VALUES (?, ?, ?, ?)"
                  : "DELETE FROM open_books WHERE (tenant, name, unit, per) = (?, ?, ?, ?)",
              name)
        .next();
  }
}

void Checkpoints::markWritten() {
  unwritten_.clear();
  toggled_.clear();
}

void Checkpoints::prune(Duration longestPeriod, Time now) {
  // A sliding counter remembers for two periods.
  const Duration kept = std::max(kLeastKept, 2 * longestPeriod);
  database_.run("DELETE FROM balances WHERE at < ?", now - kept);
}

}  // namespace sluice::storage
