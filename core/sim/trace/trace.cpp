#include "sim/trace/trace.hpp"

#include <algorithm>
#include <cmath>

#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/error.hpp"
#include "json/text.hpp"
#include "sim/trace/sheet.hpp"
#include "sim/trace/stamp.hpp"

namespace sluice::sim {
namespace {

enum class Column : std::uint8_t { Time, Date, Input, Output, MaxOutput, User, Model };
constexpr std::array<std::string_view, 7> namesOf(Column) {
  return {"time", "date", "input tokens", "output tokens", "max_tokens", "user", "model"};
}

struct Heading {
  std::string_view spellings;  ///< in lower case with no punctuation, a space on each side
  Column column;
  Duration unit{};  ///< of a time that is a plain number
};

constexpr auto kHeadings = std::to_array<Heading>({
    {" timestamp time datetime ts arrival arrivaltime createdat starttime timestamputc ",
     Column::Time},
    {" times timestamps timesec timeseconds timestampseconds seconds offsets ", Column::Time, 1s},
    {" timems timestampms ms milliseconds offsetms ", Column::Time, 1ms},
    {" date day ", Column::Date},
    {" contexttokens inputtokens inputlength prompttokens requesttokens tokensin input ",
     Column::Input},
    {" generatedtokens outputtokens outputlength completiontokens responsetokens tokensout output ",
     Column::Output},
    {" maxtokens maxoutputtokens maxcompletiontokens ", Column::MaxOutput},
    {" user userid ", Column::User},
    {" model ", Column::Model},
});

constexpr int kMostTitleRows = 50;
constexpr Duration kLongestTrace = 366 * 24h;

std::string plain(std::string_view heading) {
  std::string letters;
  for (const char c : heading) {
    if (chars::isLetter(c) || chars::isDigit(c)) letters += chars::lower(c);
  }
  return letters;
}

using Cells = std::vector<std::string>;

/// Which cell of a row holds what.
struct Layout {
  explicit Layout(Cells header) : headings(std::move(header)) {
    for (std::size_t i = 0; i < headings.size(); ++i) {
      const std::string word = " " + plain(headings[i]) + " ";
      for (const Heading& heading : kHeadings) {
        if (heading.spellings.find(word) == std::string_view::npos) continue;
        auto& place = places[indexOf(heading.column)];
        if (place) clash = fmt::format(R"("{}" and "{}")", headings[*place], headings[i]);
        place = i;
        if (heading.unit > 0s) unit = heading.unit;
      }
      // Mooncake's traces have this column, and times in milliseconds.
      if (word == " inputlength " && !unit) unit = 1ms;
    }
    if (!has(Column::Time)) std::swap(places[indexOf(Column::Time)], places[indexOf(Column::Date)]);
  }

  bool has(Column column) const { return places[indexOf(column)].has_value(); }
  int known() const { return static_cast<int>(std::ranges::count_if(places, &Place::has_value)); }

  void check() const {
    if (!clash.empty()) throw Error(clash + " name the same thing; rename or remove one");
    for (const Column column : {Column::Time, Column::Input, Column::Output}) {
      if (has(column)) continue;
      throw Error(fmt::format(
          "there is no column for the {}; a trace needs a header such as timestamp, input_tokens, "
          "output_tokens",
          nameOf(column)));
    }
  }

  using Place = std::optional<std::size_t>;
  Cells headings;
  std::array<Place, kCountOf<Column>> places;
  std::optional<Duration> unit;
  std::string clash;
};

/// Gathers rows, and settles what only the whole file can tell.
class TraceBuilder {
public:
  int line = 1;  ///< the one that an Error is about

  void add(const Layout& layout, const Cells& cells) {
    const auto cell = [&](Column column) {
      const auto place = layout.places[indexOf(column)];
      return place && *place < cells.size() ? std::string_view(cells[*place]) : std::string_view();
    };
    const auto filled = [&](Column column) {
      if (cell(column).empty()) throw Error(fmt::format("this row has no {}", nameOf(column)));
      return cell(column);
    };
    addTime(cell(Column::Date), filled(Column::Time), layout.unit);
    Scripted arrival{.input = parseTokenCount(filled(Column::Input)),
                     .output = parseTokenCount(filled(Column::Output)),
                     .user = std::string(cell(Column::User)),
                     .model = std::string(cell(Column::Model))};
    if (const auto cap = cell(Column::MaxOutput); !cap.empty()) {
      arrival.maxOutput = parseTokenCount(cap);
    }
    const auto input = cell(Column::Input);
    allThousands_ = allThousands_ && input.ends_with(".000");
    trace_.hasUsers = trace_.hasUsers || !arrival.user.empty();
    trace_.arrivals.push_back(std::move(arrival));
  }

  Trace finish() {
    if (rows_.empty()) throw Error("there are no requests in it");
    line = rows_.front().line;
    if (allThousands_) {
      throw Error(
          "every count ends in .000, which may be thousands or decimals; write plain numbers");
    }
    const auto reading = chooseReading();
    const auto timeOf = [&](const Row& row) { return *(row.stamp.*reading); };
    const Time first = timeOf(*std::ranges::min_element(rows_, {}, timeOf));
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      trace_.arrivals[i].at = timeOf(rows_[i]) - first;
      line = rows_[i].line;
      if (trace_.arrivals[i].at > kLongestTrace)
        throw Error("this is over a year after the earliest row");
    }
    std::ranges::stable_sort(trace_.arrivals, {}, &Scripted::at);
    if (first > Time(kLongestTrace)) trace_.start = first;
    trace_.wholeMinutes =
        std::ranges::none_of(rows_, [](auto& row) { return row.stamp.hasSeconds; });
    return std::move(trace_);
  }

private:
  struct Row {
    int line = 0;
    Stamp stamp;
  };

  void addTime(std::string_view date, std::string_view time, std::optional<Duration> unit) {
    if (const auto number = parseDecimal(time)) {
      const Time instant = instantOf(*number, time, unit);
      return rows_.push_back({line, {instant, instant, true}});
    }
    const bool timeAlone = !date.empty() && time.find(':') <= 2;
    rows_.push_back({line, parseStamp(timeAlone ? fmt::format("{} {}", date, time) : time)});
  }

  /// A time since 1970 tells its unit by its size. Any other needs its heading to.
  static Time instantOf(long double number, std::string_view cell, std::optional<Duration> unit) {
    for (const long double perSecond : {1e0L, 1e3L, 1e6L, 1e9L}) {
      const long double seconds = number / perSecond;
      if (seconds < 1e9 || seconds > 4e9 || (perSecond == 1 && unit == 1ms)) continue;
      return Time(Duration(std::llround(seconds * 1e6L)));
    }
    if (number < 0 || number > 1e11)
      throw Error(fmt::format("{} is out of range for a time", cell));
    if (unit) return Time(Duration(std::llround(number * static_cast<long double>(unit->count()))));
    throw Error(fmt::format(
        "the time {} has no unit; name its column time_s or time_ms, or write dates and times",
        cell));
  }

  std::optional<Time> Stamp::* chooseReading() {
    const auto firstWithout = [this](auto reading) {
      return std::ranges::find_if(rows_, [&](const Row& row) { return !(row.stamp.*reading); });
    };
    const auto notDayFirst = firstWithout(&Stamp::dayFirst);
    const auto notMonthFirst = firstWithout(&Stamp::monthFirst);
    if (notDayFirst != rows_.end() && notMonthFirst != rows_.end()) {
      line = std::max(notDayFirst->line, notMonthFirst->line);
      throw Error(fmt::format("this date has its day and month the other way round from line {}",
                              std::min(notDayFirst->line, notMonthFirst->line)));
    }
    if (notDayFirst != rows_.end()) return &Stamp::monthFirst;
    if (notMonthFirst != rows_.end()) return &Stamp::dayFirst;
    // Either way will do as long as the rows are as far apart.
    const auto doubt = [](const Row& row) { return *row.stamp.dayFirst - *row.stamp.monthFirst; };
    for (const Row& row : rows_) {
      if (doubt(row) == doubt(rows_.front())) continue;
      line = row.line;
      throw Error("this date may have its day or its month first; write dates as 2024-03-01");
    }
    return &Stamp::dayFirst;
  }

  Trace trace_;
  std::vector<Row> rows_;
  bool allThousands_ = true;
};

/// A comment, a code fence, or a spreadsheet's row of sums.
bool isRemark(std::string_view start) {
  return start.starts_with('#') || start.starts_with("//") || start.starts_with("```") ||
         (start.size() < 8 && plain(start) == "total");
}

bool nextRow(RowReader& reader, Cells& cells, TraceBuilder& builder) {
  try {
    if (!reader.next(cells)) return false;
    builder.line = reader.line();
    return true;
  } catch (const Error&) {
    builder.line = reader.line();
    throw;
  }
}

void readCsv(std::string_view text, TraceBuilder& builder) {
  // The header is the row, under whichever separator, that names the most columns.
  Layout layout({});
  RowReader reader(text, ',');
  Cells cells;
  for (const char separator : {',', ';', '\t', '|'}) {
    RowReader trial(text, separator);
    for (int row = 0; row < kMostTitleRows && nextRow(trial, cells, builder); ++row) {
      if (Layout found(cells); found.known() > layout.known()) {
        layout = std::move(found);
        reader = trial;
      }
    }
  }
  builder.line = std::max(reader.line(), 1);
  layout.check();

  while (nextRow(reader, cells, builder)) {
    if (cells == layout.headings || isRemark(cells.front())) continue;
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.size() > layout.headings.size()) {
      throw Error(
          fmt::format("this row has {} cells and the header {}; quote any with a separator in it",
                      cells.size(), layout.headings.size()));
    }
    if (!cells.empty()) builder.add(layout, cells);
  }
}

void addObject(const boost::json::value& row, Layout& layout, TraceBuilder& builder) {
  if (!row.is_object()) throw Error("a request must be a JSON object");
  Cells keys;
  Cells cells;
  for (const auto& [key, value] : row.get_object()) {
    if (value.is_structured()) continue;
    keys.emplace_back(key);
    cells.push_back(value.is_string() ? std::string(value.get_string())
                    : value.is_null() ? ""
                                      : toJsonText(value));
  }
  if (keys != layout.headings) layout = Layout(std::move(keys));
  layout.check();
  builder.add(layout, cells);
}

/// Takes JSON lines, and an array with a request on each line.
void readJsonLines(std::string_view text, TraceBuilder& builder) {
  Layout layout({});
  for (builder.line = 1; !text.empty(); ++builder.line) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    line.remove_prefix(std::min(line.find_first_not_of(" \t["), line.size()));
    line = line.substr(0, line.find_last_not_of(" \t,]") + 1);
    if (line.empty() || isRemark(line)) continue;
    boost::system::error_code error;
    const auto row = boost::json::parse(line, error);
    if (error) throw Error("this line is not one whole JSON object; write one request a line");
    addObject(row, layout, builder);
  }
}

bool isJson(std::string_view text) {
  const std::string_view opening = text.substr(0, text.find("\":"));
  const auto brace = opening.find('{');
  if (brace == std::string_view::npos || opening.size() == text.size()) return false;
  // Nothing but space stands before the brace on its line.
  const auto before = opening.substr(0, brace).find_last_not_of(" \t[");
  return before == std::string_view::npos || text[before] == '\n' || text[before] == '\r';
}

}  // namespace

Trace parseTrace(std::string bytes, std::string_view name) {
  TraceBuilder builder;
  try {
    const std::string text = decodeSheet(std::move(bytes));
    if (text.find('\0') != std::string::npos) {
      throw Error("this is a workbook or an archive, not text; unpack it or save it as CSV");
    }
    if (text.find_first_not_of(" \t\r\n") == std::string::npos) throw Error("the file is empty");
    (isJson(text) ? readJsonLines : readCsv)(text, builder);
    return builder.finish();
  } catch (const Error& error) {
    throw Error(fmt::format("{}:{}: {}", name, builder.line, error.what()));
  }
}

}  // namespace sluice::sim
