#include "json/described.hpp"

#include <charconv>

#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/instant.hpp"
#include "json/text.hpp"

namespace sluice {

namespace {

template <class Number>
void appendNumber(std::string& out, Number value) {
  std::array<char, 32> digits{};
  const auto end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

template <class Real>
void appendReal(std::string& out, Real value) {
  if (std::isfinite(value)) return appendNumber(out, value);
  out += "null";
}

}  // namespace

namespace json_detail {

std::string keyFor(std::string_view member, bool isDuration) {
  std::string key;
  for (std::size_t i = 0; i < member.size(); ++i) {
    const bool capital = member[i] != chars::lower(member[i]);
    // "upstream429s" has two words, and so has "waitP95"; "sha256" has one.
    if (capital || member.substr(i).starts_with("429")) key += '_';
    key += chars::lower(member[i]);
  }
  return isDuration ? key + "_ms" : key;
}

void writeScalar(std::string& out, bool value) {
  out += value ? "true" : "false";
}

void writeScalar(std::string& out, std::int64_t value) {
  appendNumber(out, value);
}

void writeScalar(std::string& out, float value) {
  appendReal(out, value);
}

void writeScalar(std::string& out, double value) {
  appendReal(out, value);
}

void writeScalar(std::string& out, Duration value) {
  if (value % 1ms == 0us) return appendNumber(out, value / 1ms);
  appendNumber(out, static_cast<double>(value.count()) / 1000);
}

void writeScalar(std::string& out, Time value) {
  appendQuoted(out, formatPreciseInstant(value));
}

void writeTree(std::string& out, const boost::json::value& tree) {
  out += toJsonText(tree);
}

void mistyped(std::string_view key, std::string_view expected) {
  throw Error(fmt::format("{} must be {}", key, expected));
}

std::int64_t readInteger(const boost::json::value& json, std::string_view key) {
  boost::system::error_code error;
  const auto value = json.to_number<std::int64_t>(error);
  if (error) mistyped(key, "a whole number");
  return value;
}

double readNumber(const boost::json::value& json, std::string_view key) {
  if (!json.is_number()) mistyped(key, "a number");
  return json.to_number<double>();
}

Duration readDuration(const boost::json::value& json, std::string_view key) {
  const double milliseconds = readNumber(json, key);
  if (std::abs(milliseconds) > 9e15) mistyped(key, "a shorter time");
  return Duration(std::llround(milliseconds * 1000));
}

std::string_view readText(const boost::json::value& json, std::string_view key) {
  if (!json.is_string()) mistyped(key, "a string");
  return json.get_string();
}

Time readInstant(const boost::json::value& json, std::string_view key) {
  return parseInstant(readText(json, key));
}

const boost::json::object& readObject(const boost::json::value& json, std::string_view key) {
  if (!json.is_object()) mistyped(key, "an object");
  return json.get_object();
}

const boost::json::array& readArray(const boost::json::value& json, std::string_view key) {
  if (!json.is_array()) mistyped(key, "a list");
  return json.get_array();
}

}  // namespace json_detail

}  // namespace sluice
