#include "sim/what_if/preview.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/format.hpp"
#include "base/text_table.hpp"
#include "sim/what_if/replay.hpp"

namespace sluice::sim {
namespace {

/// In the units of `harmOf`. Less than this is within the replay's own noise.
constexpr double kNoticeableHarm = 0.005;

/// Adds up an Effect for each tenant, and one more for them all.
class Effects {
public:
  explicit Effects(const Demand& demand) : parts_(demand.tenants.size() + 1) {}

  void noteFirstAttempt(const Want& want, Verdict verdict, Duration waited, bool wouldRefuse) {
    if (verdict != Verdict::Admitted && verdict != Verdict::Refused) return;
    for (Part* part : {&parts_[want.tenant], &parts_.back()}) {
      ++part->effect.requests;
      if (verdict == Verdict::Refused) {
        ++part->effect.refused;
        continue;
      }
      part->waits.push_back(waited);
      if (wouldRefuse) ++part->effect.shadowRefused;
    }
  }

  void noteServed(const Want& want) {
    parts_[want.tenant].effect.tokens += want.service.usage.total();
    parts_.back().effect.tokens += want.service.usage.total();
  }

  Effect of(std::size_t index) {
    auto& [effect, waits] = parts_[index];
    if (waits.empty()) return effect;
    const auto p95 = waits.begin() + std::ssize(waits) * 95 / 100;
    std::ranges::nth_element(waits, p95);
    effect.waitP95 = *p95;
    return effect;
  }

private:
  struct Part {
    Effect effect;
    std::vector<Duration> waits;
  };
  std::vector<Part> parts_;
};

Effects realEffects(const Demand& demand) {
  Effects effects(demand);
  const auto& arrivals = demand.window.arrivals;
  for (const Want& want : demand.wants) {
    if (!want.counts) continue;
    effects.noteFirstAttempt(want, arrivals[want.first].verdict, arrivals[want.first].waited,
                             false);
    for (auto i = want.first; i != Want::kNone; i = demand.nextAttempt[i]) {
      if (arrivals[i].verdict == Verdict::Admitted) effects.noteServed(want);
    }
  }
  return effects;
}

std::optional<Effects> replayedEffects(const Demand& demand, const PolicyPtr& policy,
                                       const std::stop_token& stop) {
  Effects effects(demand);
  const auto note = [&](const Want& want, bool isFirstAttempt, const Decision& decision) {
    if (decision.verdict == Verdict::Admitted) effects.noteServed(want);
    if (!isFirstAttempt) return;
    effects.noteFirstAttempt(want, decision.verdict, decision.waited(), decision.failsInShadow());
  };
  if (!replay(demand, policy, note, stop)) return std::nullopt;
  return effects;
}

/// Says so if the draft adds or changes a limit that the window is too short to judge.
std::optional<std::string> beyondRecord(const Policy& current, const Policy& draft,
                                        const telemetry::ArrivalWindow& window) {
  const auto among = [&](const std::vector<Limit>& before, const std::vector<Limit>& after) {
    std::optional<std::string> why;
    for (const Limit& limit : after) {
      if (why || limit.mode == Mode::Off || std::ranges::count(before, limit) > 0) continue;
      why = outlastsRecord(limit, window);
    }
    return why;
  };
  if (auto why = among(current.limits, draft.limits)) return why;
  for (const auto& [name, tenant] : draft.tenants) {
    const Tenant* before = current.tenant(name);
    if (!before) continue;
    if (auto why = among(before->limits, tenant.limits)) return why;
    for (const auto& [id, user] : tenant.users) {
      const User* known = before->user(id);
      if (auto why = among(known ? known->limits : std::vector<Limit>{}, user.limits)) return why;
    }
  }
  return std::nullopt;
}

/// A point more refused counts as much as a wait that grows by a tenth, from a second or more.
double harmOf(const Comparison& tenant) {
  const auto wait = [](const Effect& effect) { return toSeconds(effect.waitP95.value_or(0s)); };
  const double slower = std::log((1 + wait(tenant.draft)) / (1 + wait(tenant.current))) / 10;
  const double refused = tenant.draft.refusedShare() - tenant.current.refusedShare();
  return refused > kNoticeableHarm ? refused + std::max(slower, 0.0) : refused + slower;
}

std::string percent(double share) {
  return fmt::format("{:.1f}%", 100 * share);
}

std::vector<std::string> notesOn(const Demand& demand, const Comparison& total) {
  std::vector<std::string> notes{fmt::format(
      "Replayed {} first attempts from the last {}{}.", formatCount(demand.firstAttempts),
      formatDuration(demand.window.to - demand.window.from),
      demand.retries > 0
          ? fmt::format("; {} retries are not counted as new demand", formatCount(demand.retries))
          : "")};
  if (demand.estimated > 0) {
    notes.push_back(fmt::format("The lengths of {} refused or unfinished requests are estimates.",
                                formatCount(demand.estimated)));
  }
  notes.push_back(
      fmt::format("The current policy refuses {} in the replay; {} really were refused.",
                  percent(total.current.refusedShare()), percent(total.real.refusedShare())));
  return notes;
}

TextRow comparisonRow(const Comparison& row) {
  const auto change = [&](const auto& format) {
    const std::string before = format(row.current);
    const std::string after = format(row.draft);
    return before == after ? before : before + " -> " + after;
  };
  return {row.tenant.empty() ? "All" : row.tenant,
          formatCount(row.current.requests),
          change([](const Effect& effect) { return percent(effect.refusedShare()); }),
          change([](const Effect& effect) {
            return effect.waitP95 ? formatDuration(*effect.waitP95) : "-";
          }),
          change([](const Effect& effect) {
            return formatCompact(static_cast<double>(effect.tokens));
          }),
          row.loses ? "loses" : ""};
}

}  // namespace

std::optional<Preview> preview(const telemetry::ArrivalWindow& window, const PolicyPtr& current,
                               const PolicyPtr& draft, const std::stop_token& stop) {
  const Demand demand(window);
  Preview result{window.from, window.to, demand.retries};
  result.message = demand.firstAttempts < kFewestToReplay
                       ? tooLittleTraffic(demand.firstAttempts)
                       : beyondRecord(*current, *draft, window).value_or("");
  if (!result.message.empty()) return result;

  auto before = replayedEffects(demand, current, stop);
  auto after = replayedEffects(demand, draft, stop);
  if (!before || !after) return std::nullopt;
  Effects real = realEffects(demand);
  const auto compare = [&](std::size_t index, std::string_view tenant) {
    Comparison comparison{std::string(tenant), real.of(index), before->of(index), after->of(index)};
    comparison.loses = harmOf(comparison) > kNoticeableHarm;
    return comparison;
  };
  for (std::size_t i = 0; i < demand.tenants.size(); ++i) {
    result.tenants.push_back(compare(i, demand.tenants[i].name));
  }
  std::ranges::stable_sort(result.tenants, std::greater(), [](const Comparison& tenant) {
    return std::pair(tenant.loses, std::abs(harmOf(tenant)));
  });
  result.total = compare(demand.tenants.size(), "");
  result.notes = notesOn(demand, *result.total);
  return result;
}

std::string toText(const Preview& preview) {
  if (!preview.total) return preview.message + '\n';
  std::vector<TextRow> rows{{"Tenant", "Requests", "Refused", "Wait p95", "Tokens served", ""}};
  for (const Comparison& tenant : preview.tenants) rows.push_back(comparisonRow(tenant));
  rows.push_back(comparisonRow(*preview.total));
  return fmt::format("{}\n{}\n", layOut(rows), fmt::join(preview.notes, "\n"));
}

}  // namespace sluice::sim
