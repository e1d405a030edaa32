#pragma once

// Text as spreadsheets save it. Each parser throws an Error that names the value and the fix.

#include <optional>
#include <string>
#include <vector>

namespace sluice::sim {

/// UTF-8 with no byte order mark, from that or from UTF-16 with one.
std::string decodeSheet(std::string bytes);

/// Reads RFC 4180 rows, with any line ending. Cells come without the space around them.
class RowReader {
public:
  RowReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// False at the end of the text.
  bool next(std::vector<std::string>& cells);

  /// Where the latest row began.
  int line() const { return line_; }

private:
  void readQuoted(std::string& cell);

  std::string_view rest_;
  char separator_;
  int line_ = 0;
  int nextLine_ = 1;
};

/// `4808`, `4,808`, `4.808`, `4 808`, `4808.00` or `4.808E+03`.
std::int64_t parseTokenCount(std::string_view cell);

/// With a point or a comma before its fraction. Nothing if the cell is no such number.
std::optional<long double> parseDecimal(std::string_view cell);

}  // namespace sluice::sim
