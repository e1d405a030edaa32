#include "sim/scenario/figure.hpp"

#include <cmath>

#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/format.hpp"
#include "base/number.hpp"
#include "policy/spelling.hpp"
#include "policy/table.hpp"

namespace sluice::sim {
namespace {

/// Never rounds some to none, or nearly all to all.
std::string formatShare(double share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  const bool nearAnEnd = (share > 0 && share < 0.095) || (share > 0.99 && share < 1);
  return fmt::format("{:.{}f}%", share * 100, nearAnEnd ? 1 : 0);
}

}  // namespace

Scale scaleOf(Measure measure) {
  switch (measure) {
    case Measure::OfferedRate:
    case Measure::AdmittedRate:
    case Measure::AnsweredRate:
    case Measure::RefusedRate:
    case Measure::TokenRate: return Scale::PerSecond;
    case Measure::Growth: return Scale::Times;
    case Measure::Served:
    case Measure::RefusedShare:
    case Measure::SlotShare:
    case Measure::KvLoad: return Scale::Share;
    case Measure::WaitP95:
    case Measure::FirstTokenP95:
    case Measure::AnswerP95:
    case Measure::RetryAfter: return Scale::Seconds;
    case Measure::Spent: return Scale::Usd;
    default: return Scale::Count;
  }
}

std::string formatFigure(Scale scale, std::optional<double> value) {
  if (!value) return "–";
  switch (scale) {
    case Scale::Count: return formatCount(std::llround(*value));
    case Scale::PerSecond:
      return formatCompact(*value < 10 ? std::round(*value * 10) / 10 : std::round(*value)) + "/s";
    case Scale::Share: return formatShare(*value);
    case Scale::Times: return fmt::format("{:.{}f} times", *value, *value < 10 ? 1 : 0);
    case Scale::Seconds: return formatDuration(fromSeconds(*value));
    case Scale::Usd: return formatUsd(std::llround(*value * kNanosPerUsd));
  }
  return {};
}

Figure parseFigure(std::string_view text) {
  Figure figure;
  std::string rest(chars::trim(text));
  if (const auto open = rest.find('('); open != std::string::npos && rest.ends_with(')')) {
    figure.limit = rest.substr(open + 1, rest.size() - open - 2);
    rest.erase(open);
  }
  if (const auto colon = rest.find(':'); colon != std::string::npos) {
    figure.variant = rest.substr(0, colon);
    rest.erase(0, colon + 1);
  }
  if (const auto dot = rest.rfind('.'); dot != std::string::npos) {
    figure.subject = rest.substr(0, dot);
    rest.erase(0, dot + 1);
  }
  const auto measure = fromName<Measure>(rest);
  if (!measure) {
    throw Error(fmt::format("\"{}\" is not a measure{}", rest, didYouMean(rest, kNames<Measure>)));
  }
  figure.measure = *measure;
  const bool ofLimit = measure == Measure::Left || measure == Measure::RefusedBy;
  if (ofLimit && figure.limit.empty()) throw Error(fmt::format("write {}(LIMIT)", rest));
  if (!ofLimit && !figure.limit.empty()) throw Error(fmt::format("{} takes no limit", rest));
  return figure;
}

Condition parseCondition(std::string_view text) {
  if (const auto sign = text.find_first_of("<>"); sign != std::string_view::npos) {
    const Figure figure = parseFigure(text.substr(0, sign));
    if (const auto bound = parseNumber<double>(chars::trim(text.substr(sign + 1)))) {
      return {figure, text[sign] == '>', *bound};
    }
  }
  throw Error("write a figure, < or >, and a number, such as \"refused_share > 0.1\"");
}

std::vector<Phrase> parsePhrases(std::string_view text) {
  std::vector<Phrase> phrases;
  while (!text.empty()) {
    const auto open = text.find('{');
    phrases.push_back({std::string(text.substr(0, open))});
    if (open == std::string_view::npos) break;
    const auto close = text.find('}', open);
    if (close == std::string_view::npos) throw Error("a figure's { has no }");
    phrases.back().figure = parseFigure(text.substr(open + 1, close - open - 1));
    text.remove_prefix(close + 1);
  }
  return phrases;
}

}  // namespace sluice::sim
