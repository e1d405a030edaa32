#include "llm/json_document.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "llm/request.hpp"

namespace sluice::llm {
namespace {

/// A parser keeps buffers of many times its largest text.
constexpr std::size_t kMaxSharedParserBytes = std::size_t{1} << 20;

constexpr std::size_t kUnicodeEscapeSize = 6;

/// The UTF-16 unit of the \uXXXX escape that `text` starts with, else zero.
unsigned escapedUnit(std::string_view text) {
  if (text.size() < kUnicodeEscapeSize || !text.starts_with("\\u")) return 0;
  const char* const end = text.data() + kUnicodeEscapeSize;
  unsigned unit = 0;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? unit : 0;
}

/// Gives the length of the escape at `at`, or of as much of it as could hide a quote.
std::size_t repairEscape(std::string& text, std::size_t at) {
  const std::string_view rest = std::string_view(text).substr(at);
  const unsigned unit = escapedUnit(rest);
  if ((unit & 0xF800) != 0xD800) return 2;
  if (unit < 0xDC00 && (escapedUnit(rest.substr(kUnicodeEscapeSize)) & 0xFC00) == 0xDC00) {
    return 2 * kUnicodeEscapeSize;
  }
  text.replace(at, kUnicodeEscapeSize, "\\ufffd");
  return kUnicodeEscapeSize;
}

/// Gives the length of the digits, fraction and exponent at `at`.
std::size_t repairNumber(std::string& text, std::size_t at) {
  double value = 0;
  const auto [end, error] = std::from_chars(&text[at], text.data() + text.size(), value);
  const auto size = static_cast<std::size_t>(end - &text[at]);
  if (error == std::errc::result_out_of_range || value > 1e18) {
    std::string replacement = "1e18";
    replacement.resize(size, ' ');
    text.replace(at, size, replacement);
  }
  return size;
}

std::string repaired(std::string_view original) {
  std::string text(original);
  bool inString = false;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c == '"') inString = !inString;
    if (inString) {
      at += c == '\\' ? repairEscape(text, at) : 1;
    } else {
      at += c >= '0' && c <= '9' ? repairNumber(text, at) : 1;
    }
  }
  return text;
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text) {
  thread_local simdjson::dom::parser sharedParser;
  if (text.size() > kMaxSharedParserBytes) ownParser_ = std::make_unique<simdjson::dom::parser>();
  simdjson::dom::parser& parser = ownParser_ ? *ownParser_ : sharedParser;
  // simdjson counts the level that values inside the deepest array or object are at.
  error_ = parser.capacity() > 0 ? simdjson::SUCCESS : parser.allocate(1024, kMaxJsonDepth + 1);
  if (error_ == simdjson::SUCCESS && text.empty()) error_ = simdjson::EMPTY;
  if (error_ != simdjson::SUCCESS) return;

  JsonObject root;
  error_ = parser.parse(text.data(), text.size()).get(root);
  if (error_ != simdjson::SUCCESS) {
    if (const std::string copy = repaired(text); copy != text)
      error_ = parser.parse(copy).get(root);
  }
  if (error_ == simdjson::SUCCESS) root_ = root;
}

std::optional<std::int64_t> wholeNumber(Json value) {
  const std::optional<double> number = as<double>(value);
  if (!number || *number != std::floor(*number)) return std::nullopt;
  return static_cast<std::int64_t>(std::clamp<double>(*number, -kMaxCount, kMaxCount));
}

}  // namespace sluice::llm
