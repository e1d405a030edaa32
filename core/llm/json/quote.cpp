#include "llm/json/quote.hpp"

#include <fmt/core.h>

#include "llm/utf8.hpp"

namespace sluice::llm {

std::string jsonString(std::string_view text) {
  std::string out;
  out.reserve(text.size() + 2);
  out += '"';
  const char* const end = text.data() + text.size();
  const char* unwritten = text.data();
  for (const char* at = unwritten; at != end;) {
    const auto [value, size] = decodeUtf8(at, end);
    const bool isSyntax = value == '"' || value == '\\';
    if (isSyntax || value < ' ' || value == kReplacementCharacter) {
      out.append(unwritten, at);
      out += isSyntax ? std::string{'\\', *at} : fmt::format("\\u{:04x}", std::uint32_t{value});
      unwritten = at + size;
    }
    at += size;
  }
  out.append(unwritten, end);
  out += '"';
  return out;
}

}  // namespace sluice::llm
