#pragma once

// Amounts, rates and durations as people type them. Each parser throws an Error that says what to
// write. Each `spell` function is exact: parsing its text gives the same value back.

#include <string>
#include <string_view>

#include "policy/limit.hpp"

namespace sluice {

struct Rate {
  std::int64_t amount = 0;
  Duration period{};

  bool operator==(const Rate&) const = default;
};

/// `20000`, `20,000`, `20k`, `1.5M`. For Unit::Usd also `$2.50`, and the result is nano-dollars.
std::int64_t parseAmount(std::string_view text, Unit unit = Unit::Tokens);
std::string spellAmount(std::int64_t amount, Unit unit = Unit::Tokens);  ///< 20k, 1234, 2.5

/// `20k/min`, `20,000 per minute`, `5/10s`, `$500 a month`.
Rate parseRate(std::string_view text, Unit unit = Unit::Tokens);
bool hasPeriod(std::string_view text);  ///< whether it is written as a rate, rightly or not
std::string spellRate(const Rate& rate, Unit unit = Unit::Tokens);  ///< 20k/min, 500/month

/// `8s`, `500 ms`, `1m30s`, `2 hours`.
Duration parseDuration(std::string_view text);
std::string spellDuration(Duration duration);  ///< 8s, 500ms, 5m

/// `65536`, `64kB`, `32 MiB`.
std::int64_t parseBytes(std::string_view text);

}  // namespace sluice
