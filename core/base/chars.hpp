#pragma once

// ASCII tests, letter case and trimming. None depends on the locale.

#include <algorithm>
#include <string>
#include <string_view>

#include "base/quote.hpp"

namespace sluice::chars {

constexpr bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool isLetter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

constexpr bool isControl(char c) {
  return static_cast<unsigned char>(c) < 0x20 || c == 0x7f;
}

/// Whether `text` is not empty and holds only letters, digits and the characters of `others`.
constexpr bool isWord(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [others](char c) {
    return isLetter(c) || isDigit(c) || others.find(c) != std::string_view::npos;
  });
}

constexpr char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

inline std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower(c);
  return result;
}

constexpr bool equalsIgnoringCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return lower(x) == lower(y); });
}

constexpr bool startsIgnoringCase(std::string_view text, std::string_view prefix) {
  return equalsIgnoringCase(text.substr(0, prefix.size()), prefix);
}

constexpr std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Removes the longest prefix whose characters pass `test`, and returns it.
template <class Test>
constexpr std::string_view takeWhile(std::string_view& text, const Test& test) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
  text.remove_prefix(taken.size());
  return taken;
}

/// For messages: quoted, and cut short if it is long.
std::string excerpt(std::string_view text);

/// Bare if TOML allows that, else quoted.
inline std::string spellKey(std::string_view key) {
  return isWord(key, "-_") ? std::string(key) : quote(key);
}

}  // namespace sluice::chars
