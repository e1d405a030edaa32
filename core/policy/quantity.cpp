#include "policy/quantity.hpp"

#include <charconv>
#include <cmath>
#include <span>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/error.hpp"

namespace sluice {
namespace {

using chars::excerpt;
using chars::takeWhile;
using chars::trim;

/// A unit's spellings, between spaces, and what one of it is worth.
struct Scale {
  std::string_view spellings;
  std::int64_t value;
};

constexpr std::int64_t ticks(Duration duration) {
  return duration.count();
}

constexpr std::array<Scale, 8> kTimeScales = {{
    {" us \u00b5s ", ticks(1us)},
    {" ms msec millisecond milliseconds ", ticks(1ms)},
    {" s sec secs second seconds ", ticks(1s)},
    {" m min mins minute minutes ", ticks(1min)},
    {" h hr hrs hour hours ", ticks(1h)},
    {" d day days ", ticks(24h)},
    {" w wk week weeks ", ticks(7 * 24h)},
    {" mo month months ", ticks(kMonth)},
}};

constexpr std::array<Scale, 7> kByteScales = {{
    {"  b byte bytes ", 1},
    {" kb ", 1000},
    {" mb ", 1'000'000},
    {" gb ", 1'000'000'000},
    {" k kib ", 1 << 10},
    {" m mib ", 1 << 20},
    {" g gib ", 1 << 30},
}};

/// The values are powers of ten.
constexpr std::array<Scale, 4> kAmountScales = {
    {{"  ", 0}, {" k thousand ", 3}, {" m million ", 6}, {" b bn g billion ", 9}}};

constexpr std::size_t kNanoDigits = 9;

std::optional<std::int64_t> scaleOf(std::span<const Scale> scales, std::string_view word) {
  if (word.find(' ') != std::string_view::npos) return std::nullopt;
  const std::string wanted = fmt::format(" {} ", word);
  for (const Scale& scale : scales) {
    if (scale.spellings.find(wanted) != std::string_view::npos) return scale.value;
  }
  return std::nullopt;
}

/// Lower case, and with plain spaces for the no-break ones that come with pasted numbers.
std::string normalised(std::string_view text) {
  std::string result = chars::lower(text);
  for (const char* space : {"\u00a0", "\u202f", "\u2009"}) boost::replace_all(result, space, " ");
  return std::string(trim(result));
}

bool removeAffix(std::string_view& text, std::string_view affix) {
  if (text.starts_with(affix)) {
    text = trim(text.substr(affix.size()));
  } else if (text.ends_with(affix)) {
    text = trim(text.substr(0, text.size() - affix.size()));
  } else {
    return false;
  }
  return true;
}

/// A number's digits without their separators, so that scaling it is exact.
struct Decimal {
  std::string whole;
  std::string fraction;

  double value() const {
    const std::string text = fmt::format("0{}.{}0", whole, fraction);
    double result = std::numeric_limits<double>::infinity();
    std::from_chars(text.data(), text.data() + text.size(), result);
    return result;
  }
};

/// Takes `20000`, `20,000`, `1,00,000`, `20 000` or `1.5` from the front of `text`.
std::optional<Decimal> takeDecimal(std::string_view& text) {
  const auto startsGroup = [&text] {
    return text.size() > 1 && std::string_view(",_ '").find(text[0]) != std::string_view::npos &&
           chars::isDigit(text[1]);
  };
  Decimal number{std::string(takeWhile(text, chars::isDigit)), ""};
  if (startsGroup() && (number.whole.empty() || number.whole[0] == '0')) return std::nullopt;
  while (startsGroup()) {
    text.remove_prefix(1);
    const std::string_view group = takeWhile(text, chars::isDigit);
    if (group.size() != 3 && !(group.size() == 2 && startsGroup())) return std::nullopt;
    number.whole += group;
  }
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    number.fraction = takeWhile(text, chars::isDigit);
  }
  if (number.whole.empty() && number.fraction.empty()) return std::nullopt;
  text = trim(text);
  return number;
}

/// Whether this is what much of the world writes for some thousands: 20.000, 1.500.
bool mayBeThousands(const Decimal& number, Unit unit) {
  return number.fraction.size() == 3 && !number.whole.empty() && number.whole[0] != '0' &&
         (unit != Unit::Usd || number.fraction.back() == '0');
}

void removeUnitWord(std::string_view& text, Unit unit) {
  if (unit == Unit::Usd) {
    for (const char* word : {"us$", "$", "usd", "dollars"}) removeAffix(text, word);
  } else if (countsRequests(unit)) {
    for (const char* word : {"requests", "request", "reqs", "req"}) removeAffix(text, word);
  } else {
    for (const char* word : {"tokens", "token"}) removeAffix(text, word);
  }
}

/// Nothing if the text is not a length of time at all.
std::optional<Duration> readDuration(std::string_view text) {
  constexpr double longest = 100.0 * 366 * ticks(24h);
  const auto inUnit = [](char c) { return !chars::isDigit(c) && c != ' ' && c != '.'; };
  double total = 0;
  do {
    const auto number = takeDecimal(text);
    const auto scale = scaleOf(kTimeScales, takeWhile(text, inUnit));
    if (!number || !scale) return std::nullopt;
    total += number->value() * static_cast<double>(*scale);
    text = trim(text);
  } while (!text.empty());
  if (total > longest) return std::nullopt;
  return Duration(std::llround(total));
}

/// The two sides of `N/PERIOD`, `N per PERIOD` and the like.
std::optional<std::pair<std::string_view, std::string_view>> splitRate(std::string_view text) {
  for (const std::string_view joint : {"/", " per ", " every ", " an ", " a "}) {
    if (const std::size_t at = text.find(joint); at != std::string_view::npos) {
      return std::pair(trim(text.substr(0, at)), trim(text.substr(at + joint.size())));
    }
  }
  return std::nullopt;
}

/// `value` divided by ten to the power of `digits`, without trailing zeros.
std::string shiftedRight(std::int64_t value, std::size_t digits) {
  std::string text = fmt::format("{:0{}}", value, digits + 1);
  text.insert(text.size() - digits, 1, '.');
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace

std::int64_t parseAmount(std::string_view text, Unit unit) {
  const bool money = unit == Unit::Usd;
  const std::string plain = normalised(text);
  std::string_view rest = plain;
  if (rest.starts_with('-')) throw Error(fmt::format("{} is negative", excerpt(text)));
  removeUnitWord(rest, unit);
  auto number = takeDecimal(rest);
  const auto power = scaleOf(kAmountScales, rest);
  if (!number || !power) {
    throw Error(fmt::format("{} is not an amount; write one such as {}", excerpt(text),
                            money ? "500, 2.50 or 1.5k" : "20000, 20k or 1.5M"));
  }
  if (*power == 0 && mayBeThousands(*number, unit)) {
    throw Error(fmt::format("{} can be read in two ways; write {}{} or {}", excerpt(text),
                            number->whole, number->fraction, number->value()));
  }

  const std::size_t shift = static_cast<std::size_t>(*power) + (money ? kNanoDigits : 0);
  if (!money && number->fraction.find_first_not_of('0', shift) != std::string::npos) {
    throw Error(fmt::format("{} is not a whole number", excerpt(text)));
  }
  number->fraction.resize(shift, '0');
  const std::string digits = "0" + number->whole + number->fraction;
  std::int64_t amount = kMaxAmount + 1;
  std::from_chars(digits.data(), digits.data() + digits.size(), amount);
  if (amount > kMaxAmount) {
    throw Error(fmt::format("{} is too large; the most is {}", excerpt(text),
                            spellAmount(kMaxAmount, unit)));
  }
  return amount;
}

std::string spellAmount(std::int64_t amount, Unit unit) {
  if (unit == Unit::Usd) return shiftedRight(amount, kNanoDigits);
  if (amount >= 1'000'000'000 && amount % 10'000'000 == 0) return shiftedRight(amount, 9) + "B";
  if (amount >= 1'000'000 && amount % 10'000 == 0) return shiftedRight(amount, 6) + "M";
  if (amount >= 10'000 && amount % 100 == 0) return shiftedRight(amount, 3) + "k";
  return std::to_string(amount);
}

Rate parseRate(std::string_view text, Unit unit) {
  const std::string plain = normalised(text);
  const auto sides = splitRate(plain);
  if (!sides) {
    throw Error(fmt::format(R"({} has no period; write a rate such as "100/min" or "20k/day")",
                            excerpt(text)));
  }
  const auto [amount, length] = *sides;
  if (length == "m" && trim(text).ends_with('M')) {
    throw Error(fmt::format("{} can be read in two ways; write /min or /month", excerpt(text)));
  }
  const auto single = scaleOf(kTimeScales, length);
  const auto period = single ? Duration(*single) : readDuration(length);
  if (!period) {
    throw Error(fmt::format("{} is not a period; write s, min, hour, day, month or such as 10s",
                            excerpt(length)));
  }
  if (*period < 1ms || *period > 366 * 24h) throw Error("a period is from 1 ms to 366 days long");
  return {parseAmount(amount, unit), *period};
}

bool hasPeriod(std::string_view text) {
  return splitRate(normalised(text)).has_value();
}

std::string spellRate(const Rate& rate, Unit unit) {
  constexpr std::array<std::pair<Duration, std::string_view>, 5> named = {
      {{1s, "s"}, {1min, "min"}, {1h, "hour"}, {24h, "day"}, {kMonth, "month"}}};
  const std::string amount = spellAmount(rate.amount, unit);
  for (const auto& [period, name] : named) {
    if (rate.period == period) return fmt::format("{}/{}", amount, name);
  }
  return fmt::format("{}/{}", amount, spellDuration(rate.period));
}

Duration parseDuration(std::string_view text) {
  const std::string plain = normalised(text);
  if (plain == "0") return 0s;
  if (const auto duration = readDuration(plain)) return *duration;
  throw Error(fmt::format(R"({} is not a length of time; write one with its unit, such as "8s", )"
                          R"("500ms" or "5m")",
                          excerpt(text)));
}

std::string spellDuration(Duration duration) {
  constexpr std::array<std::pair<Duration, std::string_view>, 5> units = {
      {{24h, "d"}, {1h, "h"}, {1min, "m"}, {1s, "s"}, {1ms, "ms"}}};
  if (duration == 0s) return "0s";
  for (const auto& [length, name] : units) {
    if (duration % length == 0s) return fmt::format("{}{}", duration / length, name);
  }
  return fmt::format("{}us", duration.count());
}

std::int64_t parseBytes(std::string_view text) {
  const std::string plain = normalised(text);
  std::string_view rest = plain;
  const auto number = takeDecimal(rest);
  const auto scale = scaleOf(kByteScales, rest);
  if (number && scale) {
    const double bytes = number->value() * static_cast<double>(*scale);
    if (bytes <= static_cast<double>(kMaxAmount)) return std::llround(bytes);
  }
  throw Error(
      fmt::format(R"({} is not a size; write one such as "64kB" or "32MiB")", excerpt(text)));
}

}  // namespace sluice
