#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace sluice {

/// An enum is named by a `namesOf(Enum)` beside it, which gives its spellings in files and APIs
/// in the order of its values.
template <class Enum>
concept NamedEnum = requires(Enum value) { namesOf(value); };

template <NamedEnum Enum>
constexpr std::size_t indexOf(Enum value) {
  return static_cast<std::size_t>(value);
}

template <NamedEnum Enum>
inline constexpr auto kNames = namesOf(Enum{});

template <NamedEnum Enum>
inline constexpr std::size_t kCountOf = kNames<Enum>.size();

template <NamedEnum Enum>
constexpr std::string_view nameOf(Enum value) {
  return kNames<Enum>[indexOf(value)];
}

template <NamedEnum Enum>
constexpr std::optional<Enum> fromName(std::string_view name) {
  for (std::size_t i = 0; i < kCountOf<Enum>; ++i) {
    if (name == kNames<Enum>[i]) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace sluice
