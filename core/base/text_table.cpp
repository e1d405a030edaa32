#include "base/text_table.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace sluice {

std::string layOut(const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const TextRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const TextRow& row : rows) {
    text += fmt::format("{:<{}}", row.front(), widths.front());
    for (std::size_t i = 1; i + 1 < row.size(); ++i) {
      text += fmt::format("  {:>{}}", row[i], widths[i]);
    }
    if (!row.back().empty()) text += "  " + row.back();
    text += '\n';
  }
  return text;
}

}  // namespace sluice
