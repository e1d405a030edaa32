#include "ui/models/limit_words.hpp"

#include "policy/quantity.hpp"
#include "ui/models/words.hpp"

namespace sluice::ui {
namespace {

/// In a limit's unit, what a typical request holds at first and what it costs in the end.
struct TypicalCost {
  std::int64_t reserved = 0;
  std::int64_t used = 0;
};

TypicalCost typicalCost(Unit unit, const telemetry::TenantDetail* traffic) {
  if (countsRequests(unit)) return {1, 1};
  if (!traffic || !traffic->typicalReserved) return {};
  const std::int64_t reserved = *traffic->typicalReserved;
  const std::int64_t input = traffic->typicalInput.value_or(0);
  const std::int64_t output = traffic->typicalOutput.value_or(reserved - input);
  switch (unit) {
    case Unit::InputTokens: return {input, input};
    case Unit::OutputTokens: return {reserved - input, output};
    case Unit::Usd: {
      const std::int64_t each =
          traffic->total.nanoUsd / std::max<std::int64_t>(traffic->total.settled, 1);
      return {each, each};
    }
    default: return {reserved, input + output};
  }
}

/// "min", "day", "10s".
QString periodText(Duration period) {
  const QString spelled = qs(spellRate({1, period})).section('/', 1);
  return spelled == "min" ? "minute" : spelled == "s" ? "second" : spelled;
}

QString paceText(double perSecond) {
  return perSecond > 1 ? compactText(perSecond) + " a second"
                       : "one every " + secondsText(1 / perSecond);
}

QString shortAmount(Unit unit, std::int64_t amount) {
  return unit == Unit::Usd || amount < 10'000 ? amountText(unit, amount)
                                              : compactText(static_cast<double>(amount));
}

QString levelText(const telemetry::LimitView& view) {
  const telemetry::Level& level = view.level;
  if (level.subjectsOut > 0 && hasManySubjects(level.per)) {
    return countText(level.subjectsOut, subjectText(level.per)) + " out";
  }
  if (level.available < 0 && !isHeld(level.unit))
    return shortAmount(level.unit, -level.available) + " in debt";
  const QString left = shortAmount(level.unit, std::max<std::int64_t>(level.available, 0));
  if (hasManySubjects(level.per)) return "Emptiest " + subjectText(level.per) + " has " + left;
  if (!isHeld(level.unit)) return left + " left";
  return (level.available <= 0 ? "All " : "") +
         shortAmount(level.unit, level.size - level.available) + " in use";
}

}  // namespace

QString limitKindText(const Limit& limit) {
  QString text = capitalised(unitText(limit.unit).toStdString());
  text += limit.per == Per::Global ? " of all traffic" : " for each " + subjectText(limit.per);
  if (!isHeld(limit.unit)) text += ", by " + qs(nameOf(limit.quota.algorithm)).replace('-', ' ');
  text += filterText(limit.filter);
  return text + (limit.onExceed == OnExceed::Queue ? ". Past it, requests wait."
                                                   : ". Past it, requests are refused.");
}

QString limitEffectText(const Limit& limit, const telemetry::TenantDetail* traffic) {
  const Quota& quota = limit.quota;
  if (limit.mode == Mode::Off) return "Off: it counts nothing and refuses nothing.";
  if (quota.amount == 0) return "Zero: it lets nothing through.";
  const TypicalCost cost = typicalCost(limit.unit, traffic);
  const bool known = cost.reserved > 0 && cost.used > 0;
  if (known && quota.size < cost.reserved) return "A typical request does not fit at all.";

  const auto worth = [&](std::int64_t amount, std::int64_t each) {
    if (!known) return amountText(limit.unit, amount) + (limit.unit == Unit::Usd ? "" : " tokens");
    const QString noun = countsRequests(limit.unit) ? "request" : "typical request";
    const std::int64_t count = amount / each;
    return count < 10'000 ? countText(count, noun)
                          : shortAmount(Unit::Requests, count) + " " + noun + "s";
  };
  switch (quota.algorithm) {
    case Algorithm::Held:
      return (limit.adaptive ? "Adapts, up to " : "Up to ") + worth(quota.size, cost.reserved) +
             " at a time.";
    case Algorithm::Calendar:
      return worth(quota.amount, cost.used) + " each " + periodText(quota.period) + " (UTC).";
    case Algorithm::SlidingLog:
    case Algorithm::SlidingCounter:
      return worth(quota.amount, cost.used) + " in any " + periodText(quota.period) + ".";
    case Algorithm::TokenBucket: break;
  }
  const double perSecond = static_cast<double>(quota.amount) / toSeconds(quota.period);
  const QString then =
      known ? paceText(perSecond / static_cast<double>(cost.used))
            : shortAmount(limit.unit, quota.amount) + " each " + periodText(quota.period);
  return worth(quota.size, cost.reserved) + " at once, then " + then + ".";
}

Text limitStateText(const telemetry::LimitView& view) {
  if (view.level.mode == Mode::Off) return {};
  const auto lately = [](std::int64_t count) { return compactText(static_cast<double>(count)); };
  Text text = levelText(view);
  if (view.refused > 0) {
    text += ", " + toned(Tone::No, lately(view.refused) + " refused/min");
  } else if (view.shadowRefused > 0) {
    text += ", " + toned(Tone::Wait, "would refuse " + lately(view.shadowRefused) + "/min");
  } else if (view.holdsUpRequests()) {
    text += ", " + toned(Tone::Wait, countText(view.waiting) + " waiting");
  }
  if (view.peak.value_or(0) > 0 && view.algorithm != Algorithm::Calendar)
    text += ". Peak demand " + shortAmount(view.level.unit, *view.peak);
  return text + ".";
}

}  // namespace sluice::ui
