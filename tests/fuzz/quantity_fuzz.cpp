#include "fuzz.hpp"
#include "policy/quantity.hpp"

void sluice::fuzz(std::string_view input) {
  for (const Unit unit : {Unit::Tokens, Unit::Usd}) {
    if (const auto amount = unlessRefused([&] { return parseAmount(input, unit); })) {
      require(*amount >= 0 && *amount <= kMaxAmount, "an amount is in range");
      require(parseAmount(spellAmount(*amount, unit), unit) == *amount,
              "an amount is spelled exactly");
    }
    if (const auto rate = unlessRefused([&] { return parseRate(input, unit); })) {
      require(rate->period > Duration::zero(), "a rate has a period");
      require(parseRate(spellRate(*rate, unit), unit) == *rate, "a rate is spelled exactly");
    }
  }
  if (const auto duration = unlessRefused([&] { return parseDuration(input); })) {
    require(parseDuration(spellDuration(*duration)) == *duration, "a duration is spelled exactly");
  }
  require(unlessRefused([&] { return parseBytes(input); }).value_or(0) >= 0,
          "a size is not negative");
}
