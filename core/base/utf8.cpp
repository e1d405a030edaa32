#include "base/utf8.hpp"

namespace sluice {

std::string validUtf8(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const auto [value, size] = decodeUtf8(text.data(), text.data() + text.size());
    out += value == kReplacementCharacter ? "\uFFFD" : text.substr(0, size);
    text.remove_prefix(size);
  }
  return out;
}

}  // namespace sluice
