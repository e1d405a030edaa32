#include "base/quote.hpp"

#include <fmt/format.h>

#include "base/utf8.hpp"

namespace sluice {

std::string quote(std::string_view text) {
  std::string out;
  out.reserve(text.size() + 2);
  appendQuoted(out, text);
  return out;
}

void appendQuoted(std::string& out, std::string_view text) {
  out += '"';
  const char* const end = text.data() + text.size();
  const char* unwritten = text.data();
  for (const char* at = unwritten; at != end;) {
    const CodePoint point = decodeUtf8(at, end);
    const auto replaceWith = [&](std::string_view spelling) {
      out.append(unwritten, at).append(spelling);
      unwritten = at + point.size;
    };
    if (point.value == '"' || point.value == '\\') {
      replaceWith(std::string{'\\', *at});
    } else if (point.value < ' ' || point.value == 0x7F) {
      replaceWith(fmt::format("\\u{:04x}", std::uint32_t{point.value}));
    } else if (point.value == kReplacementCharacter) {
      replaceWith("\uFFFD");
    }
    at += point.size;
  }
  out.append(unwritten, end);
  out += '"';
}

}  // namespace sluice
