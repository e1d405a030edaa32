#include "telemetry/json.hpp"

#include <algorithm>
#include <charconv>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <fmt/format.h>

#include "base/text.hpp"
#include "policy/document.hpp"
#include "policy/export.hpp"

namespace sluice::telemetry {

namespace {

/// The bytes of the character that `text` begins with, or 0 if it is not UTF-8.
std::size_t characterLength(std::string_view text) {
  const auto byte = [&](std::size_t i) -> unsigned {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U;
  };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  // The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF.
  const unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < low || byte(1) > high) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  for (std::size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xC0U) != 0x80) return 0;
  }
  return length;
}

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

boost::json::value parseJson(std::string_view text) {
  boost::system::error_code error;
  auto json = boost::json::parse(
      text, error, boost::json::make_shared_resource<boost::json::monotonic_resource>(text.size()));
  if (error) throw Error(fmt::format("not valid JSON: {}", error.message()));
  return json;
}

std::string formatPreciseInstant(Time time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  auto text = formatInstant(whole);
  if (time != whole) text.insert(text.size() - 1, fmt::format(".{:06}", (time - whole).count()));
  return text;
}

std::string validUtf8(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto length = characterLength(text);
    out += length == 0 ? "\uFFFD" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

namespace json_detail {

std::string keyFor(std::string_view member, bool isDuration) {
  std::string key;
  for (std::size_t i = 0; i < member.size(); ++i) {
    const bool capital = member[i] >= 'A' && member[i] <= 'Z';
    // "upstream429s" has two words, and so has "waitP95"; "sha256" has one.
    if (capital || member.substr(i).starts_with("429")) key += '_';
    key += capital ? static_cast<char>(member[i] - 'A' + 'a') : member[i];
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
  writeText(out, formatPreciseInstant(value));
}

void writeText(std::string& out, std::string_view text) {
  const auto isPlain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  out += '"';
  if (std::ranges::all_of(text, isPlain)) {
    out += text;
  } else {
    for (const char c : validUtf8(text)) {
      const auto byte = static_cast<unsigned char>(c);
      if (c == '"' || c == '\\') out += '\\';
      if (byte < ' ' || byte == 0x7F) {
        out += fmt::format("\\u{:04x}", byte);
      } else {
        out += c;
      }
    }
  }
  out += '"';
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

}  // namespace sluice::telemetry
