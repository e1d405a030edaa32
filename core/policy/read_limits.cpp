#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/chars.hpp"
#include "base/wildcard.hpp"
#include "policy/readers.hpp"
#include "policy/spelling.hpp"

namespace sluice {
namespace {

constexpr std::size_t kMaxLimitsInTable = 256;

std::optional<Unit> readUnit(Table& table) {
  std::vector<std::string_view> given;
  std::ranges::copy_if(kNames<Unit>, std::back_inserter(given),
                       [&](std::string_view name) { return table.has(name); });
  if (given.size() == 1) return fromName<Unit>(given[0]);
  if (given.size() > 1) {
    table.fail(fmt::format("a limit has one unit, and this has {}; make a limit for each",
                           fmt::join(given, " and ")));
  } else if (std::ranges::none_of(kNames<Unit>, [&](auto name) { return table.misspells(name); })) {
    table.fail(fmt::format("needs one of {}", fmt::join(kNames<Unit>, ", ")));
  }
  return std::nullopt;
}

Quota readHeldQuota(Table& table, Unit unit) {
  for (const std::string_view key : {"algorithm", "burst"}) {
    if (table.has(key)) table.fail(key, fmt::format("is for rates, not for {}", nameOf(unit)));
  }
  const std::int64_t amount = table.count(nameOf(unit)).value_or(0);
  return {.algorithm = Algorithm::Held, .amount = amount, .size = amount};
}

Quota readRateQuota(Table& table, Unit unit) {
  const auto rate = table.rate(nameOf(unit), unit);
  const auto named =
      table.oneOf("algorithm", std::span(kNames<Algorithm>).first(indexOf(Algorithm::Held)));
  const auto burst =
      table.parsed("burst", [unit](std::string_view text) { return parseAmount(text, unit); });
  if (!rate || (!named && table.has("algorithm"))) return {};

  const bool calendarPeriod = rate->period == 24h || rate->period == kMonth;
  Quota quota{calendarPeriod ? Algorithm::Calendar : Algorithm::TokenBucket, rate->amount,
              rate->period, rate->amount};
  if (named) quota.algorithm = static_cast<Algorithm>(*named);
  if (quota.algorithm == Algorithm::Calendar && !calendarPeriod && 24h % quota.period != 0s) {
    table.fail("algorithm", "a calendar period is a month, a day or an even part of a day");
  }
  if (burst && quota.algorithm != Algorithm::TokenBucket) {
    table.fail("burst", fmt::format(R"(only a token bucket has a burst, and this limit is {}; )"
                                    R"(remove it, or set algorithm = "token-bucket")",
                                    nameOf(quota.algorithm)));
  }
  // A rate of zero admits nothing, whatever burst is left beside it.
  if (burst && quota.amount > 0) quota.size = *burst;
  return quota;
}

Per readPer(Table& table, Origin::Kind origin) {
  const Per usual = origin == Origin::Kind::Global ? Per::Global
                    : origin == Origin::Kind::User ? Per::User
                                                   : Per::Tenant;
  const Per per = table.choice<Per>("per").value_or(usual);
  if (origin == Origin::Kind::User && per != Per::User) {
    table.fail("per", R"(a user's own limit can only be per "user")");
  } else if (origin != Origin::Kind::Global && per == Per::Global) {
    table.fail("per", R"(a limit per "global" belongs under [limits])");
  }
  return per;
}

bool matchesAny(std::string_view pattern, std::span<const std::string_view> names) {
  return std::ranges::any_of(names, [&](auto name) { return matchesWildcard(pattern, name); });
}

/// A filter that can match nothing would switch its limit off unnoticed.
std::string readChoiceFilter(Table& table, std::string_view key,
                             std::span<const std::string_view> names) {
  std::string pattern = table.text(key).value_or("");
  if (!pattern.empty() && !names.empty() && !matchesAny(pattern, names)) {
    table.fail(key, fmt::format("{} matches none of {}{}", chars::excerpt(pattern),
                                fmt::join(names, ", "), didYouMean(pattern, names)));
  }
  return pattern;
}

/// Any path can be passed on, so only what looks like a slip for a metered one is refused.
std::string readEndpointFilter(Table& table) {
  constexpr std::array metered = {pathOf(Endpoint::Chat), pathOf(Endpoint::Completions),
                                  pathOf(Endpoint::Embeddings), pathOf(Endpoint::Responses),
                                  pathOf(Endpoint::Messages)};
  std::string pattern = table.text("endpoint").value_or("");
  if (pattern.empty() || matchesAny(pattern, metered)) return pattern;
  const auto near = nearest(pattern, metered);
  const bool isPath = pattern[0] == '/' || pattern[0] == '*';
  const bool isSlip = near && !pattern.starts_with("/v1/mod") && pattern.size() <= near->size() + 1;
  if (!isPath || isSlip) {
    table.fail("endpoint", fmt::format("{} is not a path that requests come to{}",
                                       chars::excerpt(pattern), didYouMean(pattern, metered)));
  }
  return pattern;
}

OnExceed usualOnExceed(const Limit& limit) {
  const bool queues = isHeld(limit.unit)
                          ? !hasManySubjects(limit.per)
                          : limit.per == Per::Global && countsTokensOverTime(limit.unit) &&
                                limit.quota.algorithm != Algorithm::Calendar;
  return queues ? OnExceed::Queue : OnExceed::Refuse;
}

void checkOptions(Table& table, const Limit& limit) {
  if (limit.adaptive && !limit.canAdapt()) {
    table.fail("adaptive", "only a global concurrency limit can be adaptive");
  }
  if (limit.cachedIsFree && !canFreeCached(limit.unit)) {
    table.fail("cached", "is for limits on tokens, input_tokens or usd");
  }
}

Limit readLimit(Table& table, const Origin& origin, std::span<const std::string_view> upstreams) {
  constexpr std::array<std::string_view, 2> cachedChoices = {"count", "free"};
  requirePlainName(table);
  Limit limit{.name = std::string(table.name()), .origin = origin};
  limit.per = readPer(table, origin.kind);
  limit.filter = {.endpoint = readEndpointFilter(table),
                  .model = table.text("model").value_or(""),
                  .upstream = readChoiceFilter(table, "upstream", upstreams),
                  .priority = readChoiceFilter(table, "priority", kNames<Priority>)};
  limit.cachedIsFree = table.oneOf("cached", cachedChoices) == 1;
  limit.adaptive = table.flag("adaptive").value_or(false);
  limit.mode = table.choice<Mode>("mode").value_or(Mode::Enforce);
  const auto onExceed = table.choice<OnExceed>("on_exceed");
  for (const std::string_view dependsOnUnit : {"algorithm", "burst"}) table.raw(dependsOnUnit);

  if (const auto unit = readUnit(table)) {
    limit.unit = *unit;
    limit.quota = isHeld(*unit) ? readHeldQuota(table, *unit) : readRateQuota(table, *unit);
    limit.onExceed = onExceed.value_or(usualOnExceed(limit));
    checkOptions(table, limit);
  }
  return limit;
}

}  // namespace

void requirePlainName(Table& table) {
  if (table.name().size() > 64 || !chars::isWord(table.name(), "-_.:@") || table.name()[0] == '.') {
    table.fail("a name is 1 to 64 letters, digits and the signs - _ . : @");
  }
}

std::vector<Limit> readLimits(Table& owner, const Origin& origin,
                              std::span<const std::string_view> upstreams) {
  std::vector<Limit> limits;
  owner.eachNamed("limits",
                  [&](Table& table) { limits.push_back(readLimit(table, origin, upstreams)); });
  if (limits.size() > kMaxLimitsInTable) {
    owner.fail("limits", fmt::format("a table holds at most {} limits", kMaxLimitsInTable));
    limits.clear();
  }
  return limits;
}

}  // namespace sluice
