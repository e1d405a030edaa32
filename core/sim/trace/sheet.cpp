#include "sim/trace/sheet.hpp"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <iconv.h>

#include "base/error.hpp"
#include "base/number.hpp"
#include "base/utf8.hpp"

namespace sluice::sim {
namespace {

constexpr long double kMostCounted = 1e9;

/// Whether the marks in `digits` are all one and the same, and stand between thousands.
bool isGrouped(std::string_view digits) {
  const auto first = digits.find_first_of(".,");
  if (first == 0 || first > 3 || digits.front() == '0' || (digits.size() - first) % 4 != 0) {
    return false;
  }
  for (auto i = first; i < digits.size(); ++i) {
    const bool isDigit = digits[i] >= '0' && digits[i] <= '9';
    if ((i - first) % 4 == 0 ? digits[i] != digits[first] : !isDigit) return false;
  }
  return true;
}

}  // namespace

std::string decodeSheet(std::string bytes) {
  bytes.erase(0, bytes.size() - withoutByteOrderMark(bytes).size());
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return bytes;
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  const iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) throw Error("it is not valid UTF-16; save it as CSV UTF-8");
  return text.erase(text.size() - room);
}

bool RowReader::next(std::vector<std::string>& cells) {
  if (rest_.empty()) return false;
  line_ = nextLine_++;
  cells.clear();
  const std::array<char, 3> ends = {separator_, '\r', '\n'};
  for (char end = separator_; end == separator_;) {
    std::string& cell = cells.emplace_back();
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (rest_.starts_with('"')) readQuoted(cell);
    const auto length =
        static_cast<std::size_t>(std::ranges::find_first_of(rest_, ends) - rest_.begin());
    cell += rest_.substr(0, length);
    boost::trim_if(cell, [](char c) { return c == ' ' || c == '\t' || c == '\x1a'; });
    end = length < rest_.size() ? rest_[length] : '\n';
    const std::size_t ending = rest_.substr(length).starts_with("\r\n") ? 2 : 1;
    rest_.remove_prefix(std::min(length + ending, rest_.size()));
  }
  return true;
}

void RowReader::readQuoted(std::string& cell) {
  while (true) {
    const auto close = rest_.find('"', 1);
    if (close == std::string_view::npos) throw Error("a quote is opened here and never closed");
    const std::string_view part = rest_.substr(1, close - 1);
    cell += part;
    nextLine_ += static_cast<int>(std::ranges::count(part, '\n'));
    rest_.remove_prefix(close + 1);
    if (!rest_.starts_with('"')) return;
    cell += '"';
  }
}

std::optional<long double> parseDecimal(std::string_view cell) {
  std::string digits(cell);
  std::ranges::replace(digits, ',', '.');
  return parseNumber<long double>(digits);
}

std::int64_t parseTokenCount(std::string_view cell) {
  std::string digits(cell);
  for (const auto* space : {" ", "'", "\u00a0", "\u202f", "\u2019"})
    boost::erase_all(digits, space);
  // A count is whole, so one or two digits after the last mark can only be a fraction of zeros.
  for (const std::string_view zeros : {".0", ",0", ".00", ",00"}) {
    if (digits.ends_with(zeros)) digits.erase(digits.size() - zeros.size());
  }
  if (isGrouped(digits)) std::erase_if(digits, [](char c) { return c == '.' || c == ','; });
  const auto value = parseDecimal(digits);
  if (!value || *value < 0 || *value > kMostCounted ||
      std::abs(*value - std::round(*value)) > 1e-6) {
    throw Error(fmt::format("\"{}\" is not a whole number of tokens from 0 to a billion", cell));
  }
  return std::llround(*value);
}

}  // namespace sluice::sim
