#include "telemetry/telemetry.hpp"

#include <deque>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "telemetry/decision_ring.hpp"
#include "telemetry/profile.hpp"
#include "telemetry/upstream_watch.hpp"
#include "telemetry/usage_book.hpp"
#include "telemetry/views.hpp"

namespace sluice::telemetry {

namespace {

constexpr std::size_t kMaxMarkers = 256;
constexpr std::size_t kMaxHints = 50;
/// Old policies may add up to this many tenants, keys and users before records must let them go.
constexpr std::size_t kMostHeld = 8000;
constexpr Duration kSampleEvery = 5s;  ///< of one tenant's refusals

Scarce scarceOf(Unit unit) {
  if (unit == Unit::Concurrency) return Scarce::Slots;
  return unit == Unit::Requests ? Scarce::Requests : Scarce::Tokens;
}

std::size_t sizeOf(const Policy& policy) {
  std::size_t size = 1;
  for (const auto& [name, tenant] : policy.tenants)
    size += 1 + tenant.keys.size() + tenant.users.size();
  return size;
}

bool definesLimit(const std::vector<Limit>& limits, const LimitMeter& meter) {
  return std::ranges::any_of(limits, [&](const Limit& limit) { return meter.isOf(limit); });
}

}  // namespace

struct TenantBooks {
  std::string name;
  std::uint32_t id = 0;
  Time nextSample{};
  UsageBook usage;
  Meter meter;
};

struct Telemetry::State {
  explicit State(Time at)
      : start(at), tickedTo(std::chrono::floor<std::chrono::seconds>(at)), arrivals(at) {}

  TenantBooks& booksOf(const std::string& name) {
    if (const auto found = tenants.find(name); found != tenants.end()) return *found->second;
    auto books = std::make_unique<TenantBooks>();
    books->name = name;
    books->id = nextId++;
    const std::string_view key = books->name;
    return *tenants.emplace(key, std::move(books)).first->second;
  }

  const TenantBooks* find(std::string_view name) const {
    const auto found = tenants.find(name);
    return found == tenants.end() ? nullptr : found->second.get();
  }

  const Meter& meterOf(std::string_view name) const {
    const TenantBooks* books = find(name);
    return books != nullptr ? books->meter : untouched;
  }

  void countChecks(TenantBooks& books, const Decision& decision) {
    for (const Check& check : decision.checks) {
      books.meter.limit(*check.limit, nextId).count(check, decision);
      if (check.limit->per == Per::Global) {
        all.limit(*check.limit, nextId).count(check, decision);
      }
    }
  }

  void addArrival(ArrivalChunk& chunk, TenantBooks& books, const Decision& decision,
                  const Settlement* settlement, Time endedAt) {
    limitIds.clear();
    for (const Check& check : decision.checks) {
      Meter& owner = check.limit->per == Per::Global ? all : books.meter;
      limitIds.push_back(owner.limit(*check.limit, nextId).id());
    }
    chunk.add(decision, settlement, books.id, limitIds, endedAt);
  }

  /// Forgets the tenants and limits that the policy has lost.
  void prune() {
    const auto isGlobal = [&](const LimitMeter& it) { return definesLimit(policy->limits, it); };
    all.keepOnly(isGlobal);
    boost::unordered::erase_if(tenants, [&](const auto& entry) {
      TenantBooks& books = *entry.second;
      const Tenant* found = policy->tenant(books.name);
      if (!found) {
        books.usage.takeInto(orphanedUsage);
        return books.meter.inFlight() == 0;
      }
      const Tenant& tenant = *found;
      books.meter.keepOnly([&](const LimitMeter& it) {
        return isGlobal(it) || definesLimit(tenant.limits, it) ||
               std::ranges::any_of(tenant.users, [&](const auto& user) {
                 return definesLimit(user.second.limits, it);
               });
      });
      return false;
    });
  }

  void addDrawn(std::vector<DrawnLimit>& drawn, const Meter& meter, const std::string& tenant,
                const std::vector<Limit>& limits) const {
    for (const Limit& limit : limits) {
      if (const LimitMeter* found = meter.find(limit)) {
        drawn.push_back({found->id(),
                         {tenant, limit.name, limit.unit, limit.per},
                         limit.quota,
                         limit.onExceed});
      }
    }
  }

  Time start;
  Time tickedTo;
  PolicyPtr policy;  ///< as of the last tick
  std::int64_t revision = 0;
  std::size_t policySize = 1;
  std::size_t held = 0;
  std::deque<Marker> markers;

  Meter all;
  const Meter untouched;
  boost::unordered_flat_map<std::string_view, std::unique_ptr<TenantBooks>> tenants;
  std::uint32_t nextId = 1;
  boost::unordered_flat_set<std::uint64_t> queued;
  Scarce scarce = Scarce::Slots;  ///< what the limit that last made a request wait counts
  UpstreamWatch upstreams;
  std::vector<UsageRow> orphanedUsage;

  DecisionRing decisions;
  ArrivalLog arrivals;
  std::vector<std::uint32_t> limitIds;
};

Telemetry::Telemetry(Time start) : state_(std::make_unique<State>(start)) {}

Telemetry::~Telemetry() = default;

void Telemetry::onDecision(const Decision& decision) {
  State& state = *state_;
  TenantBooks& books = state.booksOf(decision.request.tenant);
  if (decision.verdict == Verdict::Queued) {
    state.queued.insert(decision.id);
    state.all.countQueued();
    books.meter.countQueued();
    if (const Check* check = decision.decisiveCheck()) {
      state.scarce = scarceOf(check->limit->unit);
      books.meter.limit(*check->limit, state.nextId).countDelayed();
    }
    state.decisions.record(decision, false, state.revision);
    return;
  }

  books.meter.warm();
  books.usage.warm();
  const bool waited = !state.queued.empty() && state.queued.erase(decision.id) > 0;
  const Evidence& evidence = state.decisions.record(decision, waited, state.revision);
  state.all.countDecision(decision, waited);
  books.meter.countDecision(decision, waited);
  state.countChecks(books, decision);
  if (decision.verdict == Verdict::Admitted) return;

  if (decision.verdict == Verdict::Refused) {
    books.usage.countRefusal(decision);
    if (decision.decidedAt >= books.nextSample) {
      books.nextSample = decision.decidedAt + kSampleEvery;
      state.decisions.keepSample(evidence);
    }
  }
  state.addArrival(state.arrivals.tail(), books, decision, nullptr, decision.decidedAt);
  if (onFinished) onFinished(evidence);
}

void Telemetry::onSettlement(const Decision& decision, const Settlement& settlement) {
  State& state = *state_;
  TenantBooks& books = state.booksOf(decision.request.tenant);
  state.all.countSettlement(decision, settlement);
  books.meter.countSettlement(decision, settlement);
  books.usage.countSettlement(decision, settlement);
  state.upstreams.onSettlement(decision.request.upstream, settlement);
  state.addArrival(state.arrivals.tail(), books, decision, &settlement, settlement.at);
  const Evidence& evidence = state.decisions.settle(decision, settlement, state.revision);
  if (onFinished) onFinished(evidence);
}

void Telemetry::onPolicy(std::int64_t revision, Time now) {
  State& state = *state_;
  if (state.revision != 0) state.markers.push_back({now, revision});
  if (state.markers.size() > kMaxMarkers) state.markers.pop_front();
  state.revision = revision;
  state.held += state.policySize;
  if (state.held < kMostHeld) return;
  state.decisions.releasePolicies();
  state.held = 0;
}

Time Telemetry::nextTick() const {
  return state_->tickedTo + 1s;
}

void Telemetry::tick(const EngineStatus& status, Time now) {
  State& state = *state_;
  if (now < nextTick()) return;
  const Time to = std::chrono::floor<std::chrono::seconds>(now);
  const Time from = std::exchange(state.tickedTo, to);
  if (std::exchange(state.policy, status.policy) != status.policy) {
    state.policySize = sizeOf(*status.policy);
    state.prune();
  }

  state.all.tick(from, to, status.lanes, status.limits);
  for (const TenantStatus& tenant : status.tenants) {
    const auto found = state.tenants.find(tenant.tenant->name);
    if (found != state.tenants.end())
      found->second->meter.tick(from, to, tenant.lanes, tenant.limits);
  }
}

Snapshot Telemetry::snapshot(const EngineStatus& status, Time now) const {
  const State& state = *state_;
  Snapshot snapshot{
      .at = now,
      .revision = state.revision,
      .window = now - std::max(state.start, LastMinute<Tally>::startFor(state.tickedTo)),
      .activity = activityOf(state.all, status.inFlight, status.lanes),
      .total = state.all.total(),
      .refusals = refusalsByReason(state.all),
      .lanes = lanesOf(status, state.scarce, std::bind_front(&State::meterOf, &state)),
      .upstreams = state.upstreams.health(status.holds)};
  for (const LimitStatus& limit : status.limits) {
    snapshot.limits.push_back(limitView(limit, state.all, state.all));
  }
  snapshot.tenants.reserve(status.tenants.size());
  for (const TenantStatus& tenant : status.tenants) {
    const Meter& meter = state.meterOf(tenant.tenant->name);
    snapshot.tenants.push_back(tenantRow(tenant, meter, now));
    if (snapshot.hints.size() < kMaxHints) addHints(snapshot.hints, snapshot.tenants.back(), meter);
  }
  return snapshot;
}

Series Telemetry::series(std::string_view tenant, Range range) const {
  const State& state = *state_;
  const Meter& meter = tenant.empty() ? state.all : state.meterOf(tenant);
  const Duration step = stepOf(range);
  const auto end = stepNumber(state.tickedTo - 1s, step) + 1;
  const auto begin = std::max(end - lengthOf(range) / step, stepNumber(state.start, step));

  Series series{.start = Time(step * begin), .step = step};
  for (auto at = begin; at < end; ++at) series.points.push_back(meter.history().at(range, at));
  for (const LimitMeter& limit : meter.limits()) {
    if (!tenant.empty() && limit.per() == Per::Global) continue;
    LimitSeries& line = series.limits.emplace_back(LimitSeries{limit.name()});
    for (auto at = begin; at < end; ++at) {
      const LimitSample sample = limit.at(range, at);
      line.available.push_back(sample.available);
      line.demand.push_back(sample.demand);
    }
  }
  std::ranges::copy_if(state.markers, std::back_inserter(series.markers),
                       [&](const Marker& marker) { return marker.at >= series.start; });
  return series;
}

Deferred<TenantDetail> Telemetry::detail(const EngineStatus& status, std::string_view tenant,
                                         Time now) const {
  const State& state = *state_;
  const auto found = std::ranges::find(
      status.tenants, tenant, [](const auto& it) -> std::string_view { return it.tenant->name; });
  if (found == status.tenants.end()) return nullptr;

  const Meter& meter = state.meterOf(tenant);
  TenantDetail detail{.at = now,
                      .row = tenantRow(*found, meter, now),
                      .total = meter.total(),
                      .refusals = refusalsByReason(meter)};
  for (const auto& limit : found->limits) detail.limits.push_back(limitView(limit, meter, meter));
  for (const auto& limit : status.limits)
    detail.limits.push_back(limitView(limit, state.all, meter));
  addHints(detail.hints, detail.row, meter);

  const TenantBooks* books = state.find(tenant);
  if (books == nullptr) return [detail] { return detail; };
  std::vector<DrawnLimit> drawn;
  state.addDrawn(drawn, meter, books->name, found->tenant->limits);
  return [detail, view = state.arrivals.view(), id = books->id, drawn] {
    TenantDetail whole = detail;
    addProfile(whole, view, id, drawn);
    return whole;
  };
}

Deferred<std::vector<DecisionRecord>> Telemetry::decisions(const DecisionFilter& filter,
                                                           std::size_t count, Time now) const {
  return [found = state_->decisions.find(filter, count, now), now] {
    std::vector<DecisionRecord> records;
    records.reserve(found.size());
    for (const Evidence& evidence : found) records.push_back(describe(evidence, now));
    return records;
  };
}

Deferred<ArrivalWindow> Telemetry::arrivals(Time now, std::optional<Duration> span) const {
  State& state = *state_;
  auto open = std::make_shared<ArrivalChunk>();
  state.decisions.forEachOpen([&](const Decision& decision) {
    state.addArrival(*open, state.booksOf(decision.request.tenant), decision, nullptr, now);
  });
  ArrivalView view = state.arrivals.view();
  view.chunks.push_back(std::move(open));

  std::vector<DrawnLimit> drawn;
  if (state.policy) {
    state.addDrawn(drawn, state.all, "", state.policy->limits);
    for (const auto& [name, tenant] : state.policy->tenants) {
      state.addDrawn(drawn, state.meterOf(name), name, tenant.limits);
    }
  }
  return [view = std::move(view), drawn = std::move(drawn), now, span] {
    return unpackWindow(view, drawn, now, span);
  };
}

std::vector<TenantTotals> Telemetry::totals() const {
  std::vector<TenantTotals> totals;
  totals.reserve(state_->tenants.size());
  for (const auto& [name, books] : state_->tenants) {
    totals.emplace_back(books->meter.totals()).tenant = name;
  }
  std::ranges::sort(totals, {}, &TenantTotals::tenant);
  return totals;
}

std::vector<UsageRow> Telemetry::takeUsage() {
  std::vector<UsageRow> rows = std::exchange(state_->orphanedUsage, {});
  for (const auto& [name, books] : state_->tenants) books->usage.takeInto(rows);
  return rows;
}

}  // namespace sluice::telemetry
