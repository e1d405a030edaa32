#pragma once

#include <string>
#include <string_view>

namespace sluice {

/// How every key that Sluice makes begins. A key of this shape is never taken for a placeholder.
inline constexpr std::string_view kKeyPrefix = "sk-sluice-";

constexpr bool hasSluiceShape(std::string_view key) {
  return key.starts_with(kKeyPrefix);
}

/// `prefix`, then 192 random bits in hex.
std::string makeSecret(std::string_view prefix = kKeyPrefix);

/// 64 lower-case hex digits, as in `Key::sha256`.
std::string sha256Hex(std::string_view text);

}  // namespace sluice
