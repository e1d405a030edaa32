#include "base/chars.hpp"

namespace sluice::chars {

std::string excerpt(std::string_view text) {
  std::size_t length = 60;
  if (text.size() <= length) return quote(text);
  const auto continuesCharacter = [](char c) { return (c & 0xc0) == 0x80; };
  while (length > 0 && continuesCharacter(text[length])) --length;
  return quote(std::string(text.substr(0, length)) + "...");
}

}  // namespace sluice::chars
