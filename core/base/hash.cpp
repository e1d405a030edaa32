#include "base/hash.hpp"

#include <xxhash.h>

namespace sluice {

std::uint64_t stableHash(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

}  // namespace sluice
