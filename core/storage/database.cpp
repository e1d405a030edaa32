#include "storage/database.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/format.h>
#include <sqlite3.h>

#include "base/error.hpp"

namespace sluice::storage {

Rows::Rows(Database& database, sqlite3_stmt* statement)
    : database_(database), statement_(statement, sqlite3_reset) {}

bool Rows::next() {
  errno = 0;
  const int code = sqlite3_step(statement_.get());
  database_.check(code);
  return code == SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string Rows::text(int column) const {
  const auto* bytes = sqlite3_column_text(statement_.get(), column);
  return {bytes, bytes + sqlite3_column_bytes(statement_.get(), column)};
}

void Rows::bind(int index, std::int64_t value) {
  database_.check(sqlite3_bind_int64(statement_.get(), index, value));
}

void Rows::bind(int index, std::string_view value) {
  const char* bytes = value.empty() ? "" : value.data();
  database_.check(sqlite3_bind_text64(statement_.get(), index, bytes, value.size(),
                                      SQLITE_TRANSIENT, SQLITE_UTF8));
}

Database::Database(std::string file) : file_(std::move(file)), connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  const int code = sqlite3_open(file_.c_str(), &connection);
  connection_.reset(connection);
  check(code);
}

void Database::runScript(const std::string& sql) {
  errno = 0;
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::write(const std::function<void()>& work) {
  try {
    run("BEGIN IMMEDIATE");
    work();
    run("COMMIT");
    fault_.clear();
  } catch (const std::exception& error) {
    // After some faults SQLite has rolled back already, and this does nothing.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    fault_ = error.what();
    throw;
  }
}

sqlite3_stmt* Database::prepared(std::string_view sql) {
  if (const auto kept = statements_.find(sql); kept != statements_.end()) return kept->second.get();
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement,
                           nullptr));
  statements_.try_emplace(sql, statement, sqlite3_finalize);
  return statement;
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  // SQLite's own record of the system's error is empty after a failed commit.
  const int cause = errno;
  std::string message = fmt::format("{}: {}", file_, sqlite3_errmsg(connection_.get()));
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0) {
    message += fmt::format(" ({})", std::generic_category().message(cause));
  }
  throw Error(message);
}

}  // namespace sluice::storage
