#include "policy/table.hpp"

#include <charconv>

#include <boost/json/value.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/chars.hpp"
#include "base/format.hpp"
#include "base/number.hpp"
#include "base/quote.hpp"
#include "policy/spelling.hpp"

namespace sluice {
namespace {

std::string_view kindInWords(const boost::json::value& value) {
  switch (value.kind()) {
    case boost::json::kind::null: return "null";
    case boost::json::kind::bool_: return "true or false";
    case boost::json::kind::string: return "text";
    case boost::json::kind::array: return "a list";
    case boost::json::kind::object: return "a table";
    default: return "a number";
  }
}

/// Runs `parse`, and throws unless its result is in the range.
template <class T, class Parse, class Spell>
auto within(T min, T max, Parse parse, Spell spell) {
  return [=](std::string_view text) {
    const T value = parse(text);
    if (value < min) throw Error(fmt::format("must be at least {}", spell(min)));
    if (value > max) throw Error(fmt::format("must be at most {}", spell(max)));
    return value;
  };
}

double parseReal(std::string_view text) {
  if (const auto number = parseNumber<double>(chars::trim(text))) return *number;
  throw Error(fmt::format("{} is not a number", chars::excerpt(text)));
}

}  // namespace

Table::Table(const boost::json::object& tree, std::string_view name, const Table* parent,
             std::vector<Problem>& problems)
    : tree_(tree), name_(name), parent_(parent), problems_(problems) {}

std::vector<Problem> Table::read(const boost::json::object& tree, const Reader& reader) {
  std::vector<Problem> problems;
  Table top(tree, "", nullptr, problems);
  reader(top);
  top.reportUnknownKeys();
  return problems;
}

const boost::json::value* Table::raw(std::string_view key) {
  asked_.push_back(key);
  return tree_.if_contains(key);
}

bool Table::require(std::string_view key) {
  if (has(key)) return true;
  if (!misspells(key)) fail(fmt::format("needs {}", key));
  return false;
}

bool Table::misspells(std::string_view key) const {
  return std::ranges::any_of(tree_, [&](const auto& member) {
    const std::string_view written = member.key();
    return std::ranges::find(asked_, written) == asked_.end() && nearest(written, {&key, 1});
  });
}

std::optional<bool> Table::flag(std::string_view key) {
  const auto* value = raw(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_bool()) return value->get_bool();
  failType(key, "true or false, without quotes", *value);
  return std::nullopt;
}

std::optional<std::string> Table::text(std::string_view key) {
  const auto* value = raw(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_string()) return std::string(value->get_string());
  failType(key, "text in quotes", *value);
  return std::nullopt;
}

std::optional<std::string> Table::scalar(std::string_view key) {
  const auto* value = raw(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_string()) return std::string(value->get_string());
  if (value->is_int64()) return std::to_string(value->get_int64());
  if (value->is_uint64()) return std::to_string(value->get_uint64());
  if (value->is_double()) {
    std::array<char, 400> digits{};
    char* const end = digits.data() + digits.size();
    return std::string(
        digits.data(),
        std::to_chars(digits.data(), end, value->get_double(), std::chars_format::fixed).ptr);
  }
  failType(key, "a number or text", *value);
  return std::nullopt;
}

std::optional<double> Table::number(std::string_view key, double min, double max) {
  return parsed(key, within(min, max, parseReal, std::identity()));
}

std::optional<std::int64_t> Table::count(std::string_view key, std::int64_t min, std::int64_t max) {
  const auto parse = [](std::string_view text) { return parseAmount(text); };
  return parsed(key, within(min, max, parse, formatCount));
}

std::optional<Duration> Table::duration(std::string_view key, Duration min, Duration max) {
  return parsed(key, within(min, max, parseDuration, spellDuration));
}

std::optional<std::int64_t> Table::bytes(std::string_view key, std::int64_t min, std::int64_t max) {
  const auto spell = [](std::int64_t size) { return formatCount(size) + " bytes"; };
  return parsed(key, within(min, max, parseBytes, spell));
}

std::optional<Rate> Table::rate(std::string_view key, Unit unit) {
  return parsed(key, [unit](std::string_view text) { return parseRate(text, unit); });
}

std::optional<std::vector<std::string>> Table::texts(std::string_view key) {
  const auto* value = raw(key);
  if (value == nullptr) return std::nullopt;
  const auto* list = value->if_array();
  std::vector<std::string> result;
  for (const auto& element : list ? std::span(list->data(), list->size()) : std::span(value, 1)) {
    if (!element.is_string()) {
      failType(key, "a list of texts in quotes", element);
      return std::nullopt;
    }
    result.emplace_back(element.get_string());
  }
  return result;
}

std::optional<std::size_t> Table::oneOf(std::string_view key,
                                        std::span<const std::string_view> names) {
  const auto written = text(key);
  if (!written) return std::nullopt;
  const auto found = std::ranges::find(names, folded(*written), folded);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  fail(key, fmt::format("{} is not one of {}{}", chars::excerpt(*written), fmt::join(names, ", "),
                        didYouMean(*written, names)));
  return std::nullopt;
}

void Table::table(std::string_view key, const Reader& reader) {
  if (const auto* value = raw(key)) enter(key, *value, reader);
}

void Table::eachNamed(std::string_view key, const Reader& reader) {
  const auto* value = raw(key);
  if (value == nullptr) return;
  if (!value->is_object()) return failType(key, "a table of named tables", *value);
  Table collection(value->get_object(), key, this, problems_);
  for (const auto& member : collection.tree_)
    collection.enter(member.key(), member.value(), reader);
}

void Table::eachListed(std::string_view key, const Reader& reader) {
  const auto* value = raw(key);
  if (value == nullptr) return;
  if (!value->is_array()) return failType(key, "a list of tables", *value);
  Table list(tree_, key, this, problems_);
  std::size_t index = 0;
  for (const auto& element : value->get_array()) {
    list.enter(std::to_string(index++), element, reader);
  }
}

void Table::enter(std::string_view key, const boost::json::value& value, const Reader& reader) {
  if (!value.is_object()) return failType(key, "a table", value);
  Table child(value.get_object(), key, this, problems_);
  reader(child);
  child.reportUnknownKeys();
}

void Table::reportUnknownKeys() {
  for (const auto& member : tree_) {
    const std::string_view key = member.key();
    if (std::ranges::find(asked_, key) != asked_.end()) continue;
    std::string hint = didYouMean(key, asked_);
    if (hint.empty()) {
      std::vector<std::string_view> known = asked_;
      std::ranges::sort(known);
      known.erase(std::unique(known.begin(), known.end()), known.end());
      hint = fmt::format("; the keys here are {}", fmt::join(known, ", "));
    }
    if (member.value().is_object() && !key.empty() && chars::isDigit(key[0])) {
      hint = "; a name with a dot goes in quotes: " + quote(fmt::format("{}.{}", name_, key));
    }
    fail(key, "unknown key" + hint);
  }
}

void Table::fail(std::string_view key, std::string message) {
  Path where = path();
  where.emplace_back(key);
  problems_.push_back({std::move(where), std::move(message)});
}

void Table::fail(std::string message) {
  problems_.push_back({path(), std::move(message)});
}

void Table::failType(std::string_view key, std::string_view wanted,
                     const boost::json::value& found) {
  fail(key, fmt::format("must be {}, not {}", wanted, kindInWords(found)));
}

Path Table::path() const {
  if (parent_ == nullptr) return {};
  Path result = parent_->path();
  result.emplace_back(name_);
  return result;
}

}  // namespace sluice
