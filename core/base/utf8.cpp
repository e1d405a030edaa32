#include "base/utf8.hpp"

namespace sluice {
namespace {

std::string cleaned(std::string_view text, bool (*becomesSpace)(char32_t)) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const auto [value, size] = decodeUtf8(text.data(), text.data() + text.size());
    if (becomesSpace(value)) {
      out += ' ';
    } else {
      out += value == kReplacementCharacter ? "\uFFFD" : text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return out;
}

}  // namespace

std::string validUtf8(std::string_view text) {
  return cleaned(text, [](char32_t) { return false; });
}

std::string printable(std::string_view text) {
  return cleaned(text,
                 [](char32_t point) { return point < ' ' || (point >= 0x7F && point < 0xA0); });
}

}  // namespace sluice
