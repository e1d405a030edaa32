#pragma once

#include <map>
#include <set>

#include "admission/engine.hpp"
#include "storage/database.hpp"

namespace sluice::storage {

/// Saved balances, and which books were in use: a book that was not has missed some traffic.
class Checkpoints {
public:
  explicit Checkpoints(Database& database);

  void set(const BookBalances& book);

  /// Includes what is not written yet.
  std::vector<Balance> read(const BookName& name);

  bool isOpen(const BookName& name) const { return open_.contains(name); }
  void setOpen(std::set<BookName> names);

  bool hasUnwritten() const { return !unwritten_.empty() || !toggled_.empty(); }
  void write();  ///< inside a transaction
  void markWritten();
  void prune(Duration longestPeriod, Time now);

private:
  Database& database_;
  std::map<BookName, std::map<Subject, Balance>> unwritten_;
  std::set<BookName> open_;
  std::set<BookName> toggled_;  ///< opened or closed since the last write
};

}  // namespace sluice::storage
