#include "ui/pages/overview/tiles.hpp"

#include "ui/models/cells.hpp"
#include "ui/models/words.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

/// The fullest of the global limits on requests in flight that cover all traffic's slots.
const telemetry::Level* tightestSlots(const telemetry::Snapshot& snapshot) {
  const telemetry::Level* tightest = nullptr;
  for (const telemetry::LimitView& limit : snapshot.limits) {
    const telemetry::Level& level = limit.level;
    if (level.unit != Unit::Concurrency || level.mode == Mode::Off) continue;
    if (!tightest || level.shareLeft() < tightest->shareLeft()) tightest = &level;
  }
  return tightest;
}

QString briefUsd(std::int64_t nanos) {
  const double usd = static_cast<double>(nanos) / kNanosPerUsd;
  return usd < 1000 ? amountText(Unit::Usd, nanos) : "$" + compactText(usd);
}

/// Against the global budget, or else the one that is nearest its end.
Text spendText(const telemetry::Snapshot& snapshot) {
  const auto against = [](const telemetry::Level& budget, const QString& whose) {
    const QString words =
        QString("%1 of %2%3").arg(briefUsd(budget.spent()), briefUsd(budget.size), whose);
    return budget.shareLeft() < 0.15 ? toned(Tone::Wait, words) : Text(words);
  };
  for (const telemetry::LimitView& limit : snapshot.limits) {
    if (limit.level.unit == Unit::Usd && limit.level.mode != Mode::Off)
      return against(limit.level, " budget");
  }
  const auto left = [](const telemetry::TenantRow& row) {
    return row.budget ? row.budget->shareLeft() : 2;
  };
  const auto nearest = std::ranges::min_element(snapshot.tenants, {}, left);
  if (nearest != snapshot.tenants.end() && nearest->budget) {
    return against(*nearest->budget, ", " + qs(nearest->name));
  }
  if (snapshot.total.nanoUsd > 0)
    return amountText(Unit::Usd, snapshot.total.nanoUsd) + " since the start";
  return compactText(static_cast<double>(snapshot.total.tokens())) + " since the start";
}

}  // namespace

OverviewTiles::OverviewTiles(Console& console) : console_(console) {
  setLayout(row({}, kCardGap));
  offered_ = addTile("Offered", "");
  refused_ = addTile("Refused (429)", "outcome:refused");
  tokens_ = addTile("Tokens", "outcome:admitted used>0");
  inFlight_ = addTile("In flight", "outcome:admitted");
  wait_ = addTile("Wait, p95", "outcome:waited");
}

Tile* OverviewTiles::addTile(const QString& name, const QString& terms) {
  auto* tile = new Tile(name);
  connect(tile, &Tile::clicked, this, [this, terms] { console_.showRequests({}, terms); });
  layout()->addWidget(tile);
  return tile;
}

void OverviewTiles::setSeries(const telemetry::Series& series) {
  constexpr std::size_t kSmoothing = 5;
  offeredBefore_.clear();
  if (series.points.size() < 4 * kSmoothing) return;
  double sum = 0;
  for (std::size_t i = 0; i < kSmoothing; ++i) sum += series.points[i].offered;
  if (std::isnan(sum)) return;
  offeredBefore_ = QString("%1/s, %2 ago")
                       .arg(compactText(sum / kSmoothing),
                            durationText(series.step * std::ssize(series.points)));
}

void OverviewTiles::refresh(const telemetry::Snapshot& snapshot) {
  const QString soFar = countText(snapshot.total.offered) + " since the start";
  offered_->set(compactText(snapshot.activity.offeredRate), "/s",
                offeredBefore_.isEmpty() ? soFar : offeredBefore_);
  showRefusals(snapshot.activity.lastMinute);
  showTokens(snapshot);
  showInFlight(snapshot);
  showWait(snapshot);
}

void OverviewTiles::showRefusals(const telemetry::Counters& minute) {
  const std::optional<double> share = minute.refusedShare();
  const auto figure = [](std::int64_t count) {
    return toned(count > 0 ? Tone::No : Tone::Muted, compactText(static_cast<double>(count)));
  };
  Text upstream = "Upstream 429s: " + figure(minute.upstream429s);
  if (minute.upstreamErrors > 0) {
    upstream = minute.upstream429s > 0 ? upstream + ", errors: " : "Upstream errors: ";
    upstream += figure(minute.upstreamErrors);
  }
  showShare(*refused_, share, upstream, share >= 0.01 ? Tone::No : Tone::Text);
  refused_->setToolTip(
      plainTip("Refused by this gateway in the last minute.\n" + upstream.plain()));
}

void OverviewTiles::showTokens(const telemetry::Snapshot& snapshot) {
  const double minutes = std::max(toSeconds(snapshot.window), 1.0) / 60;
  const Text spend = spendText(snapshot);
  tokens_->set(compactText(static_cast<double>(snapshot.activity.lastMinute.tokens()) / minutes),
               "/min", spend);
  tokens_->setToolTip(plainTip(spend.plain()));
}

void OverviewTiles::showInFlight(const telemetry::Snapshot& snapshot) {
  const QString running = countText(snapshot.activity.inFlight);
  const telemetry::Level* slots = tightestSlots(snapshot);
  if (!slots) return inFlight_->set(running, "", "No global limit");
  // A limit with a filter holds only some of them.
  const bool coversAll = slots->size - slots->available == snapshot.activity.inFlight;
  inFlight_->set(running, coversAll ? "/ " + countText(slots->size) : "",
                 percentText(1 - slots->shareLeft()) + " of " + qs(slots->limit) +
                     (slots->mode == Mode::Shadow ? " (shadow)" : ""));
}

void OverviewTiles::showWait(const telemetry::Snapshot& snapshot) {
  const QString wait = durationText(snapshot.activity.waitP95);
  wait_->set(wait.section(' ', 0, 0), wait.section(' ', 1),
             "Target " + durationText(waitTarget(snapshot)),
             snapshot.activity.waitP95 > waitTarget(snapshot) ? Tone::Wait : Tone::Text);
}

}  // namespace sluice::ui
