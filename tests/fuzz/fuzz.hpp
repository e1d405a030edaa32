#pragma once

// Each target defines `fuzz`, which must hold for any bytes.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "base/error.hpp"

namespace sluice {

void fuzz(std::string_view input);

inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "It does not hold that %s.\n", property);
  std::abort();
}

/// A parser may refuse its input, but only with an Error.
template <class Parse>
auto unlessRefused(Parse parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace sluice

// Each program has one source that includes this.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  sluice::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
