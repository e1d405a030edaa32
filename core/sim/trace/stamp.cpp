#include "sim/trace/stamp.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/error.hpp"
#include "base/number.hpp"

namespace sluice::sim {
namespace {

constexpr std::array<std::string_view, 12> kMonthNames = {"jan", "feb", "mar", "apr", "may", "jun",
                                                          "jul", "aug", "sep", "oct", "nov", "dec"};
/// Words that may stand in a date and tell nothing.
constexpr std::array<std::string_view, 16> kFillers = {"mon", "tue", "wed", "thu", "fri", "sat",
                                                       "sun", "t",   "at",  "z",   "utc", "gmt",
                                                       "st",  "nd",  "rd",  "th"};

class StampParser {
public:
  explicit StampParser(std::string_view cell)
      : cell_(cell), text_(chars::lower(cell)), rest_(text_) {}

  Stamp parse() {
    while (!rest_.empty()) readPart();
    if (!time_) fail("it has no time of day");
    if (date_.empty() && month_ == 0) return {Time(*time_), Time(*time_), hasSeconds_};
    if (date_.size() != (month_ > 0 ? 2U : 3U)) fail();

    const bool yearFirst = date_.front().size() == 4;
    const auto year = yearFirst ? date_.front() : date_.back();
    const int first = number(date_[yearFirst ? 1 : 0]);
    Stamp stamp{.hasSeconds = hasSeconds_};
    if (month_ > 0) {
      stamp.dayFirst = stamp.monthFirst = instant(year, month_, first);
    } else if (yearFirst) {
      stamp.dayFirst = stamp.monthFirst = instant(year, first, number(date_[2]));
    } else {
      stamp.dayFirst = instant(year, number(date_[1]), first);
      stamp.monthFirst = dotted_ ? stamp.dayFirst : instant(year, first, number(date_[1]));
    }
    if (!stamp.dayFirst && !stamp.monthFirst) fail("there is no such day");
    return stamp;
  }

private:
  [[noreturn]] void fail(std::string_view cause = "it is not a date and time") const {
    throw Error(
        fmt::format("cannot read \"{}\": {}; write it as 2024-03-01 18:17:03.250", cell_, cause));
  }

  std::string_view digits() { return chars::takeWhile(rest_, chars::isDigit); }

  bool skip(char mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  int number(std::string_view text) const {
    const auto value = parseNumber<int>(text);
    if (!value || text.size() > 6) fail();
    return *value;
  }

  void readPart() {
    if (const auto run = digits(); !run.empty()) {
      if (!time_ && skip(':')) return readTime(number(run));
      date_.push_back(run);
      dotted_ = dotted_ || rest_.starts_with('.');
    } else if (const auto word = chars::takeWhile(rest_, chars::isLetter); !word.empty()) {
      readWord(word);
    } else if (time_ && date_.size() >= 2 && (rest_.starts_with('+') || rest_.starts_with('-'))) {
      readOffset();
    } else {
      rest_.remove_prefix(1);
    }
  }

  void readTime(int hours) {
    const int minutes = number(digits());
    hasSeconds_ = skip(':');
    const int seconds = hasSeconds_ ? number(digits()) : 0;
    if (!hasSeconds_ && (skip('.') || skip(',')) && !digits().empty()) {
      fail("a spreadsheet has kept only its minutes and seconds");
    }
    if (hours > 23 || minutes > 59 || seconds > 60) fail("there is no such time of day");
    time_ = 1h * hours + 1min * minutes + 1s * seconds;
    if (skip('.') || skip(',')) {
      std::string micros(digits());
      micros.resize(6, '0');
      *time_ += Duration(number(micros));
    }
  }

  void readOffset() {
    const int sign = rest_.front() == '-' ? -1 : 1;
    rest_.remove_prefix(1);
    const auto run = digits();
    const int minutes = run.size() == 4 ? number(run.substr(2)) : skip(':') ? number(digits()) : 0;
    offset_ = sign * (1h * number(run.substr(0, 2)) + 1min * minutes);
  }

  void readWord(std::string_view word) {
    const auto start = word.substr(0, 3);
    if (const auto month = std::ranges::find(kMonthNames, start); month != kMonthNames.end()) {
      month_ = static_cast<int>(month - kMonthNames.begin()) + 1;
    } else if (time_ && (word == "am" || word == "pm")) {
      time_ = *time_ % 12h + (word == "pm" ? 12h : 0h);
    } else if (std::ranges::find(kFillers, start) == kFillers.end()) {
      fail();
    }
  }

  std::optional<Time> instant(std::string_view year, int month, int day) const {
    if ((year.size() != 2 && year.size() != 4) || month > 12 || day > 31) return std::nullopt;
    const auto date = std::chrono::year(number(year) + (year.size() == 2 ? 2000 : 0)) / month / day;
    if (!date.ok()) return std::nullopt;
    return std::chrono::sys_days(date) + *time_ - offset_;
  }

  std::string_view cell_;
  std::string text_;
  std::string_view rest_;
  std::vector<std::string_view> date_;  ///< its numbers, as written
  int month_ = 0;                       ///< if it was named
  bool dotted_ = false;
  std::optional<Duration> time_;
  bool hasSeconds_ = false;
  Duration offset_{};
};

}  // namespace

Stamp parseStamp(std::string_view cell) {
  return StampParser(cell).parse();
}

}  // namespace sluice::sim
