#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sluice::telemetry {

/// Writes RFC 4180 rows that a spreadsheet opens safely.
class CsvWriter {
public:
  /// Text that a spreadsheet would take for a formula gets an apostrophe in front.
  CsvWriter& text(std::string_view cell);

  /// An unknown number is an empty cell.
  CsvWriter& number(std::optional<std::int64_t> cell);
  CsvWriter& usd(std::optional<std::int64_t> nanos);

  void endRow();
  void row(std::initializer_list<std::string_view> cells);

  std::string take() { return std::move(out_); }

private:
  void startCell();

  std::string out_;
  bool inRow_ = false;
};

}  // namespace sluice::telemetry
