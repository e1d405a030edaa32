#include "base/instant.hpp"

#include <fmt/chrono.h>
#include <toml++/toml.h>

#include "base/chars.hpp"
#include "base/error.hpp"

namespace sluice {

std::string formatInstant(Time time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  return fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(seconds)));
}

std::string formatPreciseInstant(Time time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  auto text = formatInstant(whole);
  if (time != whole) text.insert(text.size() - 1, fmt::format(".{:06}", (time - whole).count()));
  return text;
}

Time parseInstant(std::string_view text) {
  const std::string_view written = chars::trim(text);
  std::optional<toml::date_time> instant;
  try {
    if (chars::isWord(written, "-+:. ")) {
      instant = toml::parse(fmt::format("at = {}", written))["at"].value<toml::date_time>();
    }
  } catch (const toml::parse_error&) {
    instant.reset();
  }
  if (!instant || !instant->offset) {
    throw Error(fmt::format(R"({} is not an instant with its zone, such as "2027-03-01T18:00:00Z")",
                            chars::excerpt(text)));
  }
  namespace chrono = std::chrono;
  const auto& [date, time, offset] = *instant;
  return chrono::sys_days(chrono::year(date.year) / date.month / date.day) +
         chrono::hours(time.hour) + chrono::minutes(time.minute - offset->minutes) +
         chrono::seconds(time.second) + Duration(time.nanosecond / 1000);
}

}  // namespace sluice
