#include "telemetry/merge.hpp"

#include <algorithm>
#include <cmath>

#include <boost/unordered/unordered_flat_map.hpp>

#include "telemetry/profile.hpp"

namespace sluice::telemetry {

namespace {

/// Combines the items that have the same key, and appends the others.
template <class T, class Key, class Combine>
void mergeBy(std::vector<T>& into, const std::vector<T>& other, Key key, Combine combine) {
  boost::unordered_flat_map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < into.size(); ++i) places.emplace(std::invoke(key, into[i]), i);
  for (const T& item : other) {
    if (const auto found = places.find(std::invoke(key, item)); found != places.end()) {
      combine(into[found->second], item);
    } else {
      into.push_back(item);
    }
  }
}

void mergeCounts(std::map<std::string, std::int64_t>& into,
                 const std::map<std::string, std::int64_t>& other) {
  for (const auto& [name, count] : other) into[name] += count;
}

void mergeLevel(Level& into, const Level& other) {
  if (into.limit != other.limit) return;
  // Of a limit with many subjects, the replicas may be telling of different ones.
  if (!hasManySubjects(into.per)) into.reserved += other.reserved;
}

void mergeLimits(std::vector<LimitView>& into, const std::vector<LimitView>& other) {
  const auto key = [](const LimitView& it) {
    return it.level.limit + '\n' += nameOf(it.level.per);
  };
  mergeBy(into, other, key, [](LimitView& a, const LimitView& b) {
    mergeLevel(a.level, b.level);
    a.waiting += b.waiting;
    a.refused += b.refused;
    a.shadowRefused += b.shadowRefused;
    const bool ownTrafficOnly = !isHeld(a.level.unit) && a.period <= lengthOf(Range::Hour);
    a.peak = ownTrafficOnly && a.peak && b.peak ? *a.peak + *b.peak : std::max(a.peak, b.peak);
  });
}

void mergeActivity(Activity& into, const Activity& other) {
  into.lastMinute += other.lastMinute;
  into.offeredRate += other.offeredRate;
  into.admittedRate += other.admittedRate;
  into.refusedRate += other.refusedRate;
  into.inFlight += other.inFlight;
  into.queued += other.queued;
  into.waitMedian = std::max(into.waitMedian, other.waitMedian);
  into.waitP95 = std::max(into.waitP95, other.waitP95);
}

void mergeRow(TenantRow& into, const TenantRow& other) {
  if (into.limitedBy.empty() ||
      other.activity.lastMinute.refused > into.activity.lastMinute.refused) {
    into.limitedBy = other.limitedBy;
  }
  into.state = std::max(into.state, other.state);
  mergeActivity(into.activity, other.activity);
  for (const auto column :
       {&TenantRow::requests, &TenantRow::tokens, &TenantRow::slots, &TenantRow::budget}) {
    auto& level = into.*column;
    if (const auto& theirs = other.*column; level && theirs) mergeLevel(*level, *theirs);
  }
  if (into.demand.size() < other.demand.size()) {
    into.demand.insert(into.demand.begin(), other.demand.size() - into.demand.size(), 0);
  }
  std::transform(other.demand.rbegin(), other.demand.rend(), into.demand.rbegin(),
                 into.demand.rbegin(), std::plus<>());
}

void mergeLanes(PerPriority<Lane>& into, const PerPriority<Lane>& other) {
  float entitled = 0;
  float received = 0;
  for (std::size_t i = 0; i < into.size(); ++i) {
    into[i].queued += other[i].queued;
    into[i].oldestWait = std::max(into[i].oldestWait, other[i].oldestWait);
    mergeBy(into[i].tenants, other[i].tenants, &LaneShare::tenant,
            [](LaneShare& a, const LaneShare& b) {
              a.queued += b.queued;
              a.oldestWait = std::max(a.oldestWait, b.oldestWait);
              a.entitled += b.entitled;
              a.received += b.received;
            });
    std::ranges::sort(into[i].tenants, {}, &LaneShare::tenant);
    for (const LaneShare& share : into[i].tenants) {
      entitled += share.entitled;
      received += share.received;
    }
  }
  for (Lane& lane : into) {
    for (LaneShare& share : lane.tenants) {
      share.entitled /= std::max(entitled, 1.0F);
      share.received /= std::max(received, 1.0F);
    }
  }
}

void mergeHints(std::vector<Hint>& into, const std::vector<Hint>& other) {
  const auto key = [](const Hint& hint) { return hint.tenant + '\n' += nameOf(hint.kind); };
  mergeBy(into, other, key, [](Hint&, const Hint&) {});
}

void mergeConsumers(std::vector<Consumer>& into, const std::vector<Consumer>& other) {
  mergeBy(into, other, &Consumer::name, [](Consumer& a, const Consumer& b) {
    a.requests += b.requests;
    a.refused += b.refused;
    a.tokens += b.tokens;
    a.nanoUsd += b.nanoUsd;
  });
  keepHeaviest(into);
}

void mergePoint(Point& into, const Point& other) {
  for (const auto sum :
       {&Point::offered, &Point::admitted, &Point::refused, &Point::shadowRefused,
        &Point::upstream429s, &Point::upstreamErrors, &Point::tokens, &Point::reservedTokens,
        &Point::inFlight, &Point::queuedInteractive, &Point::queuedStandard, &Point::queuedBatch}) {
    into.*sum += other.*sum;
  }
  for (const auto wait :
       {&Point::waitMedian, &Point::waitP95, &Point::predictedWait, &Point::actualWait}) {
    into.*wait = std::fmax(into.*wait, other.*wait);
  }
}

/// `other` begins `offset` places into `into`; what lies outside of `into` is left out.
template <class T, class Combine>
void overlay(std::vector<T>& into, const std::vector<T>& other, std::int64_t offset,
             Combine combine) {
  const auto end = std::min(std::ssize(into), offset + std::ssize(other));
  for (auto at = std::max<std::int64_t>(offset, 0); at < end; ++at) {
    combine(into[static_cast<std::size_t>(at)], other[static_cast<std::size_t>(at - offset)]);
  }
}

/// A replica that started earlier has more to tell.
void extendBackTo(Series& series, Time start) {
  if (start >= series.start) return;
  const auto added = static_cast<std::size_t>((series.start - start) / series.step);
  series.start = start;
  series.points.insert(series.points.begin(), added, Point{});
  for (LimitSeries& limit : series.limits) {
    limit.available.insert(limit.available.begin(), added, kUnknown);
    limit.demand.insert(limit.demand.begin(), added, 0);
  }
}

}  // namespace

void merge(Snapshot& into, const Snapshot& other) {
  mergeActivity(into.activity, other.activity);
  into.window = std::max(into.window, other.window);
  into.total += other.total;
  mergeCounts(into.refusals, other.refusals);
  mergeLimits(into.limits, other.limits);
  mergeLanes(into.lanes, other.lanes);
  mergeBy(into.tenants, other.tenants, &TenantRow::name, mergeRow);
  std::ranges::sort(into.tenants, {}, &TenantRow::name);
  mergeBy(into.upstreams, other.upstreams, &UpstreamHealth::name,
          [](UpstreamHealth& a, const UpstreamHealth& b) {
            if (b.state > a.state) a = b;
          });
  mergeHints(into.hints, other.hints);
}

void merge(Series& into, const Series& other) {
  if (other.step != into.step || other.step <= Duration::zero()) return;
  extendBackTo(into, other.start);
  const std::int64_t offset = (other.start - into.start) / into.step;
  overlay(into.points, other.points, offset, mergePoint);
  for (const LimitSeries& theirs : other.limits) {
    auto ours = std::ranges::find(into.limits, theirs.limit, &LimitSeries::limit);
    if (ours == into.limits.end()) {
      const auto size = into.points.size();
      ours = into.limits.insert(
          ours, {theirs.limit, std::vector(size, kUnknown), std::vector(size, 0.0F)});
    }
    overlay(ours->available, theirs.available, offset,
            [](float& a, float b) { a = std::fmin(a, b); });
    overlay(ours->demand, theirs.demand, offset, [](float& a, float b) { a += b; });
  }
}

void merge(TenantDetail& into, const TenantDetail& other) {
  mergeRow(into.row, other.row);
  into.total += other.total;
  mergeLimits(into.limits, other.limits);
  mergeCounts(into.refusals, other.refusals);
  mergeHints(into.hints, other.hints);
  // A user may have been to several replicas, so this is the least that it can be.
  into.activeUsers = std::max(into.activeUsers, other.activeUsers);
  mergeConsumers(into.users, other.users);
  mergeConsumers(into.models, other.models);
  for (const auto mean : {&TenantDetail::typicalReserved, &TenantDetail::typicalInput,
                          &TenantDetail::typicalOutput}) {
    if (!(into.*mean)) into.*mean = other.*mean;
  }
}

}  // namespace sluice::telemetry
