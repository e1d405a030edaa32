#include "telemetry/peers.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "telemetry/merge.hpp"

namespace sluice::telemetry {
namespace {

constexpr Duration kViewStaysWanted = 15s;
constexpr std::size_t kMaxWantedViews = 32;

/// Reports lag by up to this many of a chart's steps.
constexpr std::int64_t kMaxLagInSteps = 3;

/// Steps that a peer has yet to tell of would show as a fall in traffic.
void endWith(Series& series, const Series& peer) {
  const std::int64_t known = (peer.start - series.start) / series.step + std::ssize(peer.points);
  const std::int64_t lag = std::ssize(series.points) - known;
  if (lag <= 0 || lag > kMaxLagInSteps || known < 0) return;
  const auto size = static_cast<std::size_t>(known);
  series.points.resize(size);
  for (LimitSeries& limit : series.limits) {
    limit.available.resize(size);
    limit.demand.resize(size);
  }
}

}  // namespace

void PeerReport::moveTo(Time madeAt) {
  const Duration shift = madeAt - std::exchange(snapshot.at, madeAt);
  for (ViewReport& view : views) {
    if (!view.series || view.series->step <= 0s) continue;
    const Duration step = view.series->step;
    view.series->start += (shift + (shift < 0s ? -step : step) / 2) / step * step;
  }
}

ReplicaHealth healthOf(const std::string& name, const Snapshot& own, bool healthy) {
  return {name, healthy, own.at, own.revision, own.activity.inFlight, own.activity.offeredRate};
}

void Peers::addTo(Snapshot& snapshot) const {
  for (const PeerReport& report : reports_) {
    if (report.isCurrent(snapshot.at)) merge(snapshot, report.snapshot);
  }
}

void Peers::addTo(Series& series, const View& view, Time now) {
  for (const ViewReport* peer : find(view, now)) {
    if (!peer->series || series.step <= 0s) continue;
    merge(series, *peer->series);
    endWith(series, *peer->series);
  }
}

std::vector<TenantDetail> Peers::detailsOf(const std::string& tenant, Time now) {
  std::vector<TenantDetail> details;
  for (const ViewReport* peer : find({tenant}, now)) {
    if (peer->detail) details.push_back(*peer->detail);
  }
  return details;
}

std::vector<const ViewReport*> Peers::find(const View& view, Time now) {
  if (askedAt_.size() < kMaxWantedViews || askedAt_.contains(view)) askedAt_[view] = now;
  std::vector<const ViewReport*> found;
  for (const PeerReport& report : reports_) {
    const auto match = std::ranges::find(report.views, view, &ViewReport::view);
    if (match != report.views.end() && report.isCurrent(now)) found.push_back(&*match);
  }
  return found;
}

std::vector<ReplicaHealth> Peers::health(Time now) const {
  std::vector<ReplicaHealth> replicas;
  replicas.reserve(reports_.size());
  for (const PeerReport& report : reports_) {
    replicas.push_back(healthOf(report.name, report.snapshot, report.isCurrent(now)));
  }
  return replicas;
}

std::vector<View> Peers::wantedHere(Time now) {
  std::erase_if(askedAt_, [now](const auto& ask) { return ask.second + kViewStaysWanted < now; });
  std::vector<View> views;
  views.reserve(askedAt_.size());
  for (const auto& [view, at] : askedAt_) views.push_back(view);
  return views;
}

std::vector<View> Peers::wantedElsewhere(Time now) const {
  std::set<View> views;
  for (const PeerReport& report : reports_) {
    if (report.isCurrent(now)) views.insert(report.wants.begin(), report.wants.end());
  }
  return {views.begin(), views.end()};
}

}  // namespace sluice::telemetry
