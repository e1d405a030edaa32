#include "admission/survey.hpp"

#include "admission/cost.hpp"

namespace sluice {
namespace {

/// What each waiting priority is due while they all keep waiting.
PerPriority<LaneStatus> surveyLanes(const FairQueue& queue, const QueuePolicy& policy, Time now) {
  PerPriority<LaneStatus> lanes;
  LaneStatus* highest = nullptr;
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    const Flight* oldest = queue.oldest(i);
    if (oldest == nullptr) continue;
    lanes[i].oldestWait = now - oldest->decision.arrivedAt;
    lanes[i].entitledShare = highest ? policy.lanes[i].minShare : 1;
    if (highest) {
      highest->entitledShare -= policy.lanes[i].minShare;
    } else {
      highest = &lanes[i];
    }
  }
  return lanes;
}

}  // namespace

EngineStatus survey(Rulebook& rulebook, Ledger& ledger, FlightPool& flights, WaitingRoom& room,
                    Time now) {
  const Policy& policy = *rulebook.policy();
  const FairQueue& queue = room.queue();
  EngineStatus status{.policy = rulebook.policy(),
                      .lanes = surveyLanes(queue, policy.queue, now),
                      .holds = room.gates().holds()};

  std::vector<LimitStatus*> byBook(rulebook.bookSlots());
  const auto surveyLimits = [&](const std::vector<Limit>& limits, const std::vector<Rule>& rules,
                                const Usage& typical, std::vector<LimitStatus>& out) {
    out.reserve(limits.size());
    for (const Limit& limit : limits) {
      const std::int64_t size = limit.quota.size;
      LimitStatus& entry = out.emplace_back(LimitStatus{
          .limit = &limit, .quota = limit.quota, .level = {.size = size, .available = size}});
      const auto rule = std::ranges::find(rules, &limit, &Rule::limit);
      if (rule == rules.end()) continue;
      const std::int64_t need = std::max(amountOf(limit.unit, typical, std::nullopt), 1L);
      entry.quota = rule->book->quota;
      entry.level = ledger.level(*rule->book, need, now);
      byBook[rule->book->index] = &entry;
    }
  };

  surveyLimits(policy.limits, rulebook.globalRules(), {}, status.limits);
  status.tenants.reserve(policy.tenants.size());
  for (const auto& [name, tenant] : policy.tenants) {
    const TenantState& state = *rulebook.find(name);
    TenantStatus& entry = status.tenants.emplace_back(TenantStatus{&tenant, state.inFlight});
    surveyLimits(tenant.limits, state.rules, state.habits.typicalReservation(), entry.limits);
    for (std::size_t lane = 0; lane < entry.lanes.size(); ++lane) {
      const TenantShare* share = queue.find(state, lane);
      if (share == nullptr || share->queued == 0) continue;
      const auto& oldest = static_cast<const Flight&>(share->byArrival.front());
      entry.lanes[lane] = {
          share->queued, now - oldest.decision.arrivedAt,
          status.lanes[lane].entitledShare * share->weight / queue.tenantsOf(lane).weight};
      status.lanes[lane].queued += share->queued;
    }
  }

  flights.forEach([&](const Flight& flight) {
    if (flight.stage == Flight::Stage::Running) ++status.inFlight;
    for (const Line& line : flight.lines) {
      LimitStatus* limit = byBook[line.book->index];
      if (limit == nullptr) continue;
      // A request that was sent never gets its count back, so that is spent rather than reserved.
      const bool mayComeBack = line.taken && line.book->name.unit != Unit::Requests;
      if (mayComeBack && line.subject == limit->level.subject) limit->reserved += line.need;
      if (flight.flow && line.role == Role::Queue) ++limit->waiting;
    }
  });
  // Of what was reserved, some may have been refilled already.
  for (LimitStatus* limit : byBook) {
    if (limit)
      limit->reserved = std::min(limit->reserved, limit->level.size - limit->level.available);
  }
  return status;
}

}  // namespace sluice
