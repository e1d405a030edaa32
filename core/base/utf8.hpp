#pragma once

#include <string>
#include <string_view>

namespace sluice {

inline constexpr char32_t kReplacementCharacter = 0xFFFD;

struct CodePoint {
  char32_t value;
  unsigned size;  ///< in bytes
};

/// The character at `at`, which is before `end`. A byte that starts no well-formed character is
/// the replacement character, one byte long.
inline CodePoint decodeUtf8(const char* at, const char* end) {
  const auto byte = [at](int i) -> char32_t { return static_cast<unsigned char>(at[i]); };
  const auto follows = [&](int i) { return i < end - at && (byte(i) & 0xC0) == 0x80; };
  const auto bits = [&](int i) { return byte(i) & 0x3F; };
  const char32_t lead = byte(0);
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xE0) {
    if (lead >= 0xC2 && follows(1)) return {(lead & 0x1F) << 6 | bits(1), 2};
  } else if (lead < 0xF0) {
    if (follows(1) && follows(2)) {
      const char32_t value = (lead & 0x0F) << 12 | bits(1) << 6 | bits(2);
      if (value >= 0x800 && (value & 0xF800) != 0xD800) return {value, 3};
    }
  } else if (follows(1) && follows(2) && follows(3)) {
    const char32_t value = (lead & 0x0F) << 18 | bits(1) << 12 | bits(2) << 6 | bits(3);
    if (value >= 0x10000 && value <= 0x10FFFF) return {value, 4};
  }
  return {kReplacementCharacter, 1};
}

/// `text` with the replacement character for each byte that is not UTF-8.
std::string validUtf8(std::string_view text);

/// The same, and with a space for each control character: one line that cannot steer a terminal.
std::string printable(std::string_view text);

constexpr std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

}  // namespace sluice
