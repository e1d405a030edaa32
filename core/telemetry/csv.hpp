#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sluice::telemetry {

/// Writes RFC 4180 rows that a spreadsheet opens safely.
class CsvWriter {
public:
  /// Text that a spreadsheet would take for a formula gets an apostrophe in front.
  CsvWriter& text(std::string_view cell);
  CsvWriter& number(std::int64_t cell);
  CsvWriter& usd(std::int64_t nanos);
  void endRow();

  std::string take() { return std::move(out_); }

private:
  void startCell();

  std::string out_;
  bool inRow_ = false;
};

}  // namespace sluice::telemetry
