#include "telemetry/views.hpp"

#include <fmt/format.h>

#include "base/format.hpp"

namespace sluice::telemetry {

namespace {

constexpr std::int64_t kRateSeconds = 5;
constexpr std::int64_t kThrottledSeconds = 10;
constexpr double kThrottledShare = 0.02;  ///< refused, over kThrottledSeconds
constexpr double kNearlyEmptyShare = 0.25;
constexpr double kNearlySpentShare = 0.2;
constexpr std::int64_t kEnoughForHint = 20;  ///< requests in the last minute

float recentSum(const Meter& meter, float Point::* field, std::int64_t seconds) {
  const auto& track = meter.history().seconds();
  float sum = 0;
  for (auto step = track.end() - seconds; step < track.end(); ++step) sum += track[step].*field;
  return sum;
}

Level levelOf(const LimitStatus& status) {
  const Limit& limit = *status.limit;
  return {.limit = limit.name,
          .unit = limit.unit,
          .per = limit.per,
          .mode = limit.mode,
          .size = status.level.size,
          .available = status.level.available,
          .reserved = status.reserved,
          .subjectsOut = status.level.subjectsOut};
}

std::optional<Level>& columnOf(TenantRow& row, Unit unit) {
  switch (unit) {
    case Unit::Requests: return row.requests;
    case Unit::Concurrency: return row.slots;
    case Unit::Usd: return row.budget;
    default: return row.tokens;
  }
}

void addLevels(TenantRow& row, const TenantStatus& status) {
  // A limit that is enforced goes before one in shadow, however empty that is.
  const auto rank = [](const Level& level) { return std::pair(level.mode, level.shareLeft()); };
  for (const LimitStatus& limit : status.limits) {
    if (limit.limit->mode == Mode::Off) continue;
    Level level = levelOf(limit);
    auto& shown = columnOf(row, level.unit);
    if (!shown || rank(level) < rank(*shown)) shown = std::move(level);
  }
}

const Level* nearlyEmpty(const TenantRow& row) {
  const Level* emptiest = nullptr;
  for (const auto* column : {&row.requests, &row.tokens, &row.slots, &row.budget}) {
    if (!*column || (*column)->mode != Mode::Enforce) continue;
    const double least = emptiest != nullptr ? emptiest->shareLeft() : kNearlyEmptyShare;
    if ((*column)->shareLeft() < least) emptiest = &**column;
  }
  return emptiest;
}

const LimitMeter* mostOften(const Meter& meter, std::int64_t Refusals::* kind) {
  const LimitMeter* worst = nullptr;
  std::int64_t most = 0;
  for (const LimitMeter& limit : meter.limits()) {
    if (const auto count = limit.lastMinute().*kind; count > most) {
      worst = &limit;
      most = count;
    }
  }
  return worst;
}

std::string limitedBy(const TenantRow& row, const Meter& meter) {
  if (row.activity.lastMinute.refused > 0) {
    if (const auto* limit = mostOften(meter, &Refusals::enforced)) return limit->name();
    const PerReason reasons = meter.refusalsInLastMinute();
    return std::string(
        nameOf(static_cast<Reason>(std::ranges::max_element(reasons) - reasons.begin())));
  }
  if (row.activity.queued > 0) {
    if (const auto* limit = mostOften(meter, &Refusals::delayed)) return limit->name();
  }
  const Level* level = nearlyEmpty(row);
  return level != nullptr ? level->limit : "";
}

bool isThrottled(const Meter& meter) {
  const Counters& latest = meter.thisSecond();
  const double refused =
      static_cast<double>(latest.refused) + recentSum(meter, &Point::refused, kThrottledSeconds);
  const double admitted =
      static_cast<double>(latest.admitted) + recentSum(meter, &Point::admitted, kThrottledSeconds);
  return refused > 0 && refused >= kThrottledShare * (refused + admitted);
}

TenantState stateOf(const TenantRow& row, const Tenant& tenant, const Meter& meter) {
  const Activity& activity = row.activity;
  if (tenant.suspended) return TenantState::Suspended;
  if (activity.lastMinute.refused > 0 && isThrottled(meter)) return TenantState::Throttled;
  if (activity.queued > 0) return TenantState::Queued;
  if (activity.lastMinute.offered == 0 && activity.inFlight == 0) return TenantState::Idle;
  return nearlyEmpty(row) != nullptr ? TenantState::NearLimit : TenantState::Ok;
}

std::vector<std::int32_t> sparkline(const Meter& meter) {
  const auto& track = meter.history().seconds();
  constexpr std::int64_t width = kSparkStep / 1s;
  const std::int64_t end = track.end() / width * width;
  std::vector<std::int32_t> demand;
  demand.reserve(kSparkPoints);
  for (auto at = end - width * std::int64_t{kSparkPoints}; at < end; at += width) {
    if (at < track.begin()) continue;
    float sum = 0;
    for (auto step = at; step < at + width; ++step) sum += track[step].offered;
    demand.push_back(static_cast<std::int32_t>(std::lround(sum)));
  }
  return demand;
}

/// Whether a limit of this kind refused or delayed the tenant in the last minute, or would have.
template <class Kind>
bool isPressedBy(const Meter& meter, Kind isOfKind) {
  return std::ranges::any_of(meter.limits(), [&](const LimitMeter& limit) {
    const Refusals lately = limit.lastMinute();
    return isOfKind(limit) && lately.enforced + lately.shadow + lately.delayed > 0;
  });
}

bool reservesFarAboveUse(const Meter& meter) {
  const Tally& minute = meter.minute();
  return minute.capped >= kEnoughForHint && minute.cappedReserved > 4 * minute.cappedOutput &&
         minute.counters.reservedTokens > 2 * minute.counters.tokens() &&
         isPressedBy(meter, [](const LimitMeter& limit) {
           return !countsRequests(limit.unit()) && limit.unit() != Unit::InputTokens;
         });
}

bool hidesBehindOneAddress(const Meter& meter) {
  const Tally& minute = meter.minute();
  return minute.fromOneAddress >= kEnoughForHint &&
         minute.fromOneAddress * 10 >= minute.counters.offered * 9 &&
         isPressedBy(meter, [](const LimitMeter& limit) { return limit.per() == Per::User; });
}

}  // namespace

Activity activityOf(const Meter& meter, std::int64_t inFlight,
                    const PerPriority<LaneStatus>& lanes) {
  const auto& track = meter.history().seconds();
  const auto seconds = std::clamp<std::int64_t>(track.end() - track.begin(), 1, kRateSeconds);
  const auto rate = [&](float Point::* field) {
    return recentSum(meter, field, seconds) / static_cast<float>(seconds);
  };
  Activity activity{.lastMinute = meter.lastMinute(),
                    .offeredRate = rate(&Point::offered),
                    .admittedRate = rate(&Point::admitted),
                    .refusedRate = rate(&Point::refused),
                    .inFlight = inFlight,
                    .waitMedian = meter.minute().waits.quantile(0.5),
                    .waitP95 = meter.minute().waits.quantile(0.95)};
  for (const LaneStatus& lane : lanes) activity.queued += lane.queued;
  return activity;
}

LimitView limitView(const LimitStatus& status, const Meter& own, const Meter& refusals) {
  const Limit& limit = *status.limit;
  LimitView view{.level = levelOf(status),
                 .algorithm = status.quota.algorithm,
                 .amount = status.quota.amount,
                 .period = status.quota.period,
                 .onExceed = limit.onExceed,
                 .origin = limit.origin.kind,
                 .originName = limit.origin.name,
                 .subjects = status.level.subjects,
                 .waiting = status.waiting};
  if (const LimitMeter* meter = refusals.find(limit)) {
    view.refused = meter->lastMinute().enforced;
    view.shadowRefused = meter->lastMinute().shadow;
  }
  if (const LimitMeter* meter = own.find(limit); meter != nullptr && !hasManySubjects(limit.per)) {
    view.peak = meter->peak(status);
    view.timeToEmpty = meter->timeToEmpty(status);
  }
  return view;
}

PerPriority<Lane> lanesOf(const EngineStatus& status, Scarce scarce,
                          const std::function<const Meter&(std::string_view)>& meterOf) {
  PerPriority<Lane> lanes;
  float received = 0;
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    lanes[i] = {status.lanes[i].queued, status.lanes[i].oldestWait,
                status.policy->queue.lanes[i].maxWait};
    if (lanes[i].queued == 0) continue;
    for (const TenantStatus& tenant : status.tenants) {
      const LaneStatus& lane = tenant.lanes[i];
      if (lane.queued == 0) continue;
      const auto& name = tenant.tenant->name;
      lanes[i].tenants.push_back(
          {name, lane.queued, lane.oldestWait, static_cast<float>(lane.entitledShare),
           static_cast<float>(meterOf(name).received(static_cast<Priority>(i), scarce))});
      received += lanes[i].tenants.back().received;
    }
  }
  // Like the entitlement, it is a share among those that are waiting.
  for (Lane& lane : lanes) {
    for (LaneShare& share : lane.tenants) share.received /= received > 0 ? received : 1;
  }
  return lanes;
}

TenantRow tenantRow(const TenantStatus& status, const Meter& meter, Time now) {
  const Tenant& tenant = *status.tenant;
  TenantRow row{.name = tenant.name,
                .plan = tenant.plan,
                .priority = tenant.priority,
                .weight = tenant.weight,
                .boosted = tenant.boost && tenant.boost->until > now,
                .activity = activityOf(meter, status.inFlight, status.lanes)};
  addLevels(row, status);
  row.state = stateOf(row, tenant, meter);
  row.limitedBy = limitedBy(row, meter);
  if (row.activity.lastMinute.offered > 0) row.demand = sparkline(meter);
  return row;
}

std::map<std::string, std::int64_t> refusalsByReason(const Meter& meter) {
  std::map<std::string, std::int64_t> named;
  const PerReason counts = meter.refusalsInLastMinute();
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0) named.emplace(kNames<Reason>[i], counts[i]);
  }
  return named;
}

void addHints(std::vector<Hint>& hints, const TenantRow& row, const Meter& meter) {
  const Tally& minute = meter.minute();
  if (reservesFarAboveUse(meter)) {
    hints.push_back(
        {Hint::Kind::CapFarAboveUse, row.name,
         fmt::format("{} reserves {} output tokens a request and uses {}. A lower max_tokens, or "
                     "reserve_output on the tenant, would let more through the same quota.",
                     row.name, formatCount(minute.cappedReserved / minute.capped),
                     formatCount(minute.cappedOutput / minute.capped))});
  }
  if (hidesBehindOneAddress(meter)) {
    hints.push_back(
        {Hint::Kind::OneAddress, row.name,
         fmt::format("All of {}'s requests come from one address and count as one user. Send "
                     "X-User-Id, or list that address in trusted_proxies.",
                     row.name)});
  }
  if (const auto& budget = row.budget; budget && budget->size > 0 && budget->per == Per::Tenant &&
                                       budget->shareLeft() <= kNearlySpentShare) {
    hints.push_back({Hint::Kind::BudgetNearlySpent, row.name,
                     fmt::format("{} has {} left of its {} budget.", row.name,
                                 formatUsd(std::max<std::int64_t>(budget->available, 0)),
                                 formatUsd(budget->size))});
  }
}

}  // namespace sluice::telemetry
