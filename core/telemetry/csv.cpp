#include "telemetry/csv.hpp"

#include <fmt/format.h>

#include "base/traffic.hpp"
#include "base/utf8.hpp"

namespace sluice::telemetry {

namespace {

bool looksLikeFormula(std::string_view cell) {
  const auto first = cell.find_first_not_of(' ');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r\n").find(cell[first]) != std::string_view::npos;
}

}  // namespace

CsvWriter& CsvWriter::text(std::string_view cell) {
  startCell();
  // A spreadsheet may also split at a semicolon or a tab, and find a formula behind it.
  const bool quoted = cell.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  if (quoted) out_ += '"';
  if (looksLikeFormula(cell)) out_ += '\'';
  for (const char c : validUtf8(cell)) {
    if (c == '"') out_ += '"';
    out_ += c == '\0' ? ' ' : c;
  }
  if (quoted) out_ += '"';
  return *this;
}

CsvWriter& CsvWriter::number(std::optional<std::int64_t> cell) {
  startCell();
  if (cell) out_ += std::to_string(*cell);
  return *this;
}

CsvWriter& CsvWriter::usd(std::optional<std::int64_t> nanos) {
  startCell();
  if (nanos) out_ += fmt::format("{}.{:09}", *nanos / kNanosPerUsd, *nanos % kNanosPerUsd);
  return *this;
}

void CsvWriter::row(std::initializer_list<std::string_view> cells) {
  for (const auto cell : cells) text(cell);
  endRow();
}

void CsvWriter::endRow() {
  out_ += "\r\n";
  inRow_ = false;
}

void CsvWriter::startCell() {
  if (inRow_) out_ += ',';
  inRow_ = true;
}

}  // namespace sluice::telemetry
