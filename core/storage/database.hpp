#pragma once

// SQLite with C++ lifetimes. Every fault is an Error that names the file and the cause.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/time.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace sluice::storage {

class Database;

/// One run of a statement.
class Rows {
public:
  Rows(Database& database, sqlite3_stmt* statement);

  bool next();
  std::int64_t integer(int column) const;
  std::string text(int column) const;
  Time time(int column) const { return Time(Duration(integer(column))); }

private:
  friend class Database;

  void bind(int index, std::int64_t value);
  void bind(int index, std::string_view value);
  void bind(int index, Time value) { bind(index, value.time_since_epoch().count()); }

  Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;  ///< reset, not freed
};

class Database {
public:
  /// `:memory:` opens one in memory.
  explicit Database(std::string file);

  /// `sql` is a literal: its statement is prepared once and kept.
  template <class... Values>
  Rows query(std::string_view sql, const Values&... values) {
    Rows rows(*this, prepared(sql));
    [[maybe_unused]] int index = 0;
    (rows.bind(++index, values), ...);
    return rows;
  }

  template <class... Values>
  void run(std::string_view sql, const Values&... values) {
    query(sql, values...).next();
  }

  void runScript(const std::string& sql);

  /// All of `work`'s writes are on the disk when this returns, or none if it throws.
  void write(const std::function<void()>& work);

  /// Why the last `write` failed, or empty if it did not.
  const std::string& fault() const { return fault_; }

private:
  friend class Rows;

  sqlite3_stmt* prepared(std::string_view sql);
  void check(int code) const;

  std::string file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string_view, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
  std::string fault_;
};

}  // namespace sluice::storage
