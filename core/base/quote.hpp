#pragma once

#include <string>
#include <string_view>

namespace sluice {

/// `text` in double quotes, on one line, with the escapes that JSON and TOML share. Bytes that are
/// not UTF-8 become the replacement character.
std::string quote(std::string_view text);
void appendQuoted(std::string& out, std::string_view text);

}  // namespace sluice
