#include "storage/schema.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <span>

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

#include "base/error.hpp"

namespace sluice::storage {
namespace {

/// SQLite's `user_version`.
constexpr std::int64_t kFormat = 1;

// Times are microseconds on the Unix epoch.
constexpr std::string_view kTables = R"(
CREATE TABLE policy (only INTEGER PRIMARY KEY CHECK (only = 1), revision INTEGER NOT NULL,
                     json TEXT NOT NULL);
CREATE TABLE revisions (number INTEGER PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE balances (tenant TEXT, name TEXT, unit TEXT, per TEXT, subject INTEGER,
                       used INTEGER NOT NULL, at INTEGER NOT NULL,
                       PRIMARY KEY (tenant, name, unit, per, subject)) WITHOUT ROWID;
CREATE TABLE open_books (tenant TEXT, name TEXT, unit TEXT, per TEXT,
                         PRIMARY KEY (tenant, name, unit, per)) WITHOUT ROWID;
CREATE TABLE usage (grain INTEGER, start INTEGER, tenant TEXT, model TEXT,
                    requests INTEGER NOT NULL, refused INTEGER NOT NULL,
                    input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
                    cached_tokens INTEGER NOT NULL, nano_usd INTEGER NOT NULL,
                    PRIMARY KEY (grain, start, tenant, model)) WITHOUT ROWID;
CREATE TABLE last_saved (only INTEGER PRIMARY KEY CHECK (only = 1), at INTEGER NOT NULL);
)";

/// Even a read through SQLite may write, to recover a log; the file's header needs no such care.
std::int64_t formatInHeader(const std::filesystem::path& file) {
  constexpr std::size_t offset = 60;
  std::array<unsigned char, offset + 4> header{};
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(header.data()), header.size());
  const bool isSqlite = std::ranges::equal(std::span(header).first(6), std::string_view("SQLite"));
  return isSqlite ? boost::endian::load_big_s32(&header[offset]) : 0;
}

std::int64_t formatOf(Database& database) {
  Rows rows = database.query("PRAGMA user_version");
  rows.next();
  return rows.integer(0);
}

void refuseIfNewer(std::int64_t format, const std::filesystem::path& file) {
  if (format <= kFormat) return;
  throw Error(fmt::format(
      "the state directory {} is from a newer release of Sluice (format {}; this one reads {}); "
      "run that release, or name another directory with --state-dir",
      file.parent_path().string(), format, kFormat));
}

}  // namespace

Database openDatabase(const std::filesystem::path& file) {
  refuseIfNewer(formatInHeader(file), file);
  Database database(file.empty() ? ":memory:" : file.string());
  const std::int64_t format = formatOf(database);
  refuseIfNewer(format, file);
  // Before the log is in use, so that the format goes straight into the header.
  if (format == 0) {
    namespace fs = std::filesystem;
    if (!file.empty()) fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
    database.write(
        [&] { database.runScript(fmt::format("{}PRAGMA user_version = {};", kTables, kFormat)); });
  }
  database.runScript(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8388608");
  return database;
}

}  // namespace sluice::storage
