#include "ui/pages/history/usage_sums.hpp"

#include <unordered_map>

#include "ui/models/words.hpp"

namespace sluice::ui {
namespace {

constexpr std::array<int, kCountOf<admin::Grain>> kPeriodsShown = {24, 30, 12};
constexpr std::size_t kTenantsCharted = 5;

Time periodBefore(admin::Grain grain, Time now, int count) {
  namespace chrono = std::chrono;
  const auto today = chrono::floor<chrono::days>(now);
  if (grain == admin::Grain::Hour) return chrono::floor<chrono::hours>(now) - chrono::hours(count);
  if (grain == admin::Grain::Day) return today - chrono::days(count);
  const chrono::year_month_day date(today);
  return chrono::sys_days((date.year() / date.month() - chrono::months(count)) / 1);
}

}  // namespace

double measureOf(const telemetry::UsageRow& row, Measure measure) {
  return static_cast<double>(measure == Measure::Tokens  ? row.inputTokens + row.outputTokens
                             : measure == Measure::Spend ? row.nanoUsd
                                                         : row.requests);
}

std::vector<Time> recentPeriods(admin::Grain grain, Time now) {
  std::vector<Time> starts;
  for (int back = kPeriodsShown[indexOf(grain)] - 1; back >= 0; --back) {
    starts.push_back(periodBefore(grain, now, back));
  }
  return starts;
}

QString periodText(admin::Grain grain, Time start) {
  constexpr std::array formats = {"HH:mm", "d MMM", "MMM yyyy"};
  return dateTimeOf(start).toUTC().toString(formats[indexOf(grain)]);
}

QString stretchText(admin::Grain grain) {
  return countText(kPeriodsShown[indexOf(grain)], qs(nameOf(grain)));
}

std::vector<telemetry::UsageRow> totalsBy(std::string telemetry::UsageRow::* name,
                                          const std::vector<telemetry::UsageRow>& rows,
                                          Measure measure) {
  std::vector<telemetry::UsageRow> totals;
  std::unordered_map<std::string_view, std::size_t> places;
  for (const telemetry::UsageRow& row : rows) {
    const auto [place, isNew] = places.try_emplace(row.*name, totals.size());
    if (isNew) totals.emplace_back().*name = row.*name;
    totals[place->second] += row;
  }
  std::ranges::stable_sort(totals, std::greater(), [measure](const telemetry::UsageRow& row) {
    return measureOf(row, measure);
  });
  return totals;
}

std::vector<BarChart::Layer> usageLayers(const std::vector<telemetry::UsageRow>& rows,
                                         const std::vector<telemetry::UsageRow>& totals,
                                         const std::vector<Time>& periods, Measure measure) {
  const auto named = std::span(totals).first(std::min(totals.size(), kTenantsCharted));
  const std::vector<double> zeros(periods.size());
  std::vector<BarChart::Layer> layers;
  for (const telemetry::UsageRow& total : named) {
    layers.push_back({qs(total.tenant), layers.size(), zeros});
  }
  layers.push_back({countText(std::ssize(totals) - std::ssize(named), "other"), {}, zeros});

  for (const telemetry::UsageRow& row : rows) {
    const auto period = std::ranges::lower_bound(periods, row.start);
    if (period == periods.end() || *period != row.start) continue;
    const auto layer = std::ranges::find(named, row.tenant, &telemetry::UsageRow::tenant);
    layers[static_cast<std::size_t>(layer - named.begin())]
        .values[static_cast<std::size_t>(period - periods.begin())] += measureOf(row, measure);
  }
  std::erase_if(layers, [&](const BarChart::Layer& layer) { return layer.values == zeros; });
  return layers;
}

}  // namespace sluice::ui
