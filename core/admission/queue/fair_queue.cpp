#include "admission/queue/fair_queue.hpp"

#include <ranges>

#include "admission/cost.hpp"

namespace sluice {

struct Flow : Seat {
  Flow(Share& user, FairQueue::Group& within, Order& among, GateList needs)
      : Seat(user, among, std::move(needs)), group(within) {}

  FairQueue::Group& group;
  std::list<Flow>::iterator self;
  PlaceList<InFlow> byArrival;
};

struct FairQueue::Group : Seat {
  Group(Share& tenant, Pool& within, Order& among, GateList needs)
      : Seat(tenant, among, std::move(needs)), pool(within) {}

  /// A group is seated only while one of its flows is.
  void reseat() { users.empty() ? stand() : sit(); }

  Pool& pool;
  std::list<Group>::iterator self;
  Order users;
  std::list<Flow> flows;
};

struct FairQueue::Pool {
  GateList gates;
  PerPriority<Seat::Order> tenants;
  std::list<Group> groups;
};

namespace {

/// In a full queue, this many of a tenant's newest requests are searched for its heaviest user's.
constexpr int kVictimsConsidered = 16;

GateList gatesOf(const Flight& flight, Gate::Scope scope) {
  GateList gates;
  for (const Place::Stop& stop : flight.stops) {
    if (stop.gate->scope == scope) gates.push_back(stop.gate);
  }
  return gates;
}

Gate* firstClosed(const GateList& gates) {
  const auto found = std::ranges::find_if(gates, &Gate::closed);
  return found == gates.end() ? nullptr : *found;
}

/// Takes the seat out of its order if one of its gates is closed.
bool parkIfStuck(Seat& seat) {
  Gate* gate = firstClosed(seat.gates);
  if (gate == nullptr) return false;
  seat.stand();
  gate->parked.push_back(seat);
  return true;
}

/// The share's seat in `order` for these gates, made in `owner` if it has none.
template <class Kind, class Parent>
Kind& seatFor(Share& share, Parent& parent, Seat::Order& order, GateList gates,
              std::list<Kind>& owner) {
  for (Seat* seat : share.seats) {
    if (&seat->order == &order && seat->gates == gates) return static_cast<Kind&>(*seat);
  }
  Kind& made = owner.emplace_front(share, parent, order, std::move(gates));
  made.self = owner.begin();
  return made;
}

template <class Shares>
auto& madeIfNew(Shares& shares, typename Shares::key_type key) {
  auto& share = shares[key];
  if (!share) share = std::make_unique<typename Shares::mapped_type::element_type>();
  return *share;
}

/// Requests nearly always come in order, so the search from the end is short.
template <class List>
void insertByArrival(List& list, Flight& flight) {
  auto after = list.rbegin();
  while (after != list.rend() && static_cast<Flight&>(*after).decision.id > flight.decision.id) {
    ++after;
  }
  list.insert(after.base(), flight);
}

/// Slot-seconds or token-seconds of a held unit, else the amount.
double extentOf(Unit unit, const Flight& flight, const Usage& used, double seconds) {
  const Usage& usage = isHeld(unit) ? flight.decision.reserved : used;
  const auto amount = static_cast<double>(amountOf(unit, usage, flight.model->price));
  return isHeld(unit) ? amount * seconds : amount;
}

}  // namespace

Claimant claimantOf(const Flight& flight) {
  const Tenant* tenant = flight.tenant->tenant;
  return {flight.tenant->id, flight.lane(), tenant ? tenant->weight : 1};
}

FairQueue::FairQueue() = default;
FairQueue::~FairQueue() = default;

TenantShare& FairQueue::shareFor(const Flight& flight) {
  Lane& lane = lanes_[flight.lane()];
  TenantShare& share = madeIfNew(lane.byTenant, flight.tenant->id);
  if (share.queued == 0) {
    share.circle = &lane.tenants;
    share.claimant = claimantOf(flight);
    share.weight = share.claimant.weight;
  }
  return share;
}

const TenantShare* FairQueue::find(const TenantState& tenant, std::size_t lane) const {
  const auto found = lanes_[lane].byTenant.find(tenant.id);
  return found == lanes_[lane].byTenant.end() ? nullptr : found->second.get();
}

Flow& FairQueue::flowFor(const Flight& flight) {
  GateList shared = gatesOf(flight, Gate::Scope::AllTenants);
  auto pool = std::ranges::find(pools_, shared, &Pool::gates);
  if (pool == pools_.end()) {
    pool = pools_.emplace(pools_.end());
    pool->gates = std::move(shared);
  }
  Group& group = seatFor(*flight.tenantShare, *pool, pool->tenants[flight.lane()],
                         gatesOf(flight, Gate::Scope::OneTenant), pool->groups);
  return seatFor(*flight.userShare, group, group.users, gatesOf(flight, Gate::Scope::OneSubject),
                 group.flows);
}

void FairQueue::add(Flight& flight) {
  Lane& lane = lanes_[flight.lane()];
  TenantShare& tenant = shareFor(flight);
  UserShare& user = madeIfNew(tenant.byUser, flight.user);
  user.circle = &tenant.users;
  if (!tenant.PlaceHook<AmongGrown>::is_linked()) lane.grown.push_back(tenant);
  tenant.addRequest();
  user.addRequest();
  flight.tenantShare = &tenant;
  flight.userShare = &user;

  Flow& flow = flowFor(flight);
  flight.flow = &flow;
  insertByArrival(flow.byArrival, flight);
  insertByArrival(tenant.byArrival, flight);
  insertByArrival(lane.byArrival, flight);
  flow.sit();
  flow.group.reseat();
  ++size_;
}

void FairQueue::leaveShares(Flight& flight) {
  const UserShare& user = *std::exchange(flight.userShare, nullptr);
  TenantShare& tenant = *std::exchange(flight.tenantShare, nullptr);
  if (user.queued == 0 && user.running == 0) tenant.byUser.erase(flight.user);
}

void FairQueue::remove(Flight& flight) {
  Flow& flow = *std::exchange(flight.flow, nullptr);
  flight.PlaceHook<InFlow>::unlink();
  flight.PlaceHook<InTenant>::unlink();
  flight.PlaceHook<InLane>::unlink();

  if (flow.byArrival.empty()) {
    Group& group = flow.group;
    Pool& pool = group.pool;
    group.flows.erase(flow.self);
    group.reseat();
    if (group.flows.empty()) pool.groups.erase(group.self);
    if (pool.groups.empty()) pools_.remove_if([&](const Pool& other) { return &other == &pool; });
  }
  flight.userShare->removeRequest();
  flight.tenantShare->removeRequest();
  --size_;
  if (Lane& lane = lanes_[flight.lane()]; lane.byArrival.empty()) {
    lane.credit = std::min(lane.credit, 0.0);
  }
  if (flight.stage != Flight::Stage::Running) leaveShares(flight);
}

Flight* FairQueue::headOf(std::size_t lane) {
  const auto rank = [](const Flight& flight) {
    return std::tuple(flight.tenantShare->served, flight.userShare->served, flight.decision.id);
  };
  Flight* best = nullptr;
  for (Pool& pool : pools_) {
    if (firstClosed(pool.gates)) continue;
    for (Seat::Order& tenants = pool.tenants[lane]; !tenants.empty();) {
      auto& group = static_cast<Group&>(*tenants.begin());
      if (parkIfStuck(group)) continue;
      auto& flow = static_cast<Flow&>(*group.users.begin());
      if (parkIfStuck(flow)) {
        group.reseat();
        continue;
      }
      auto& head = static_cast<Flight&>(flow.byArrival.front());
      prefetch(&head);
      prefetch(&flow.share);
      if (best == nullptr || rank(head) < rank(*best)) best = &head;
      break;
    }
  }
  return best;
}

Flight* FairQueue::next() {
  Flight* chosen = nullptr;
  bool onCredit = false;
  std::bitset<kCountOf<Priority>> passed;
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    Flight* head = headOf(lane);
    if (head == nullptr) continue;
    if (chosen == nullptr) {
      chosen = head;
      continue;
    }
    passed.set(lane);
    if (!onCredit && lanes_[lane].credit > 0 && lanes_[lane].credit >= guess(*head, scarce_).cost) {
      chosen = head;
      onCredit = true;
    }
  }
  if (chosen != nullptr) {
    chosen->warm();
    chosen->lanesPassed = passed;
    chosen->wentOnCredit = onCredit;
    chosen->tenantShare->takeTurn();
    chosen->userShare->takeTurn();
  }
  return chosen;
}

Guess FairQueue::guess(const Flight& flight, Unit unit) const {
  const Habits& habits = flight.tenant->habits;
  const double extent = extentOf(unit, flight, habits.likelyUse(flight.decision.reserved),
                                 habits.secondsOr(seconds_.valueOr(1)));
  const double typical = typical_[indexOf(unit)].valueOr(extent);
  const double scale = typical > 0 ? 1 / typical : 1;
  return {unit, scale, extent * scale};
}

void FairQueue::account(const Flight& flight, double cost, const QueuePolicy& policy) {
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    if (flight.lanesPassed[lane]) lanes_[lane].credit += policy.lanes[lane].minShare * cost;
  }
  if (flight.wentOnCredit) lanes_[flight.lane()].credit -= cost;
}

void FairQueue::dispatch(Flight& flight, const QueuePolicy& policy) {
  flight.tenantGuess = guess(flight, scarce_);
  flight.userGuess = guess(flight, flight.tenantShare->scarce);
  for (const Guess& made : {flight.tenantGuess, flight.userGuess}) {
    typical_[indexOf(made.unit)].add(made.cost / made.scale);
  }
  // A flow that is about to go need not be put in its new place.
  if (&flight.flow->byArrival.front() == &flight.flow->byArrival.back()) flight.flow->stand();
  flight.tenantShare->charge(flight.tenantGuess.cost);
  flight.userShare->charge(flight.userGuess.cost);
  account(flight, flight.tenantGuess.cost, policy);
  ++flight.tenantShare->running;
  ++flight.userShare->running;
  flight.stage = Flight::Stage::Running;
  remove(flight);
}

void FairQueue::settle(Flight& flight, const Settlement& settlement, const QueuePolicy& policy) {
  if (flight.tenantShare == nullptr) return;
  const double seconds = toSeconds(settlement.at - flight.decision.decidedAt);
  seconds_.add(seconds);
  const auto errorOf = [&](const Guess& made) {
    return extentOf(made.unit, flight, settlement.charged, seconds) * made.scale - made.cost;
  };
  const double error = errorOf(flight.tenantGuess);
  flight.tenantShare->correct(error);
  flight.userShare->correct(errorOf(flight.userGuess));
  account(flight, error, policy);
  --flight.tenantShare->running;
  --flight.userShare->running;
  leaveShares(flight);
}

void FairQueue::unpark(Gate& gate) {
  while (!gate.parked.empty()) {
    Seat& seat = gate.parked.front();
    gate.parked.pop_front();
    if (gate.scope == Gate::Scope::OneSubject) {
      seat.sit();
      static_cast<Flow&>(seat).group.reseat();
    } else {
      static_cast<Group&>(seat).reseat();
    }
  }
}

void FairQueue::noteScarce(const Flight& flight, const Gate& gate) {
  if (gate.book == nullptr || gate.scope == Gate::Scope::OneSubject) return;
  flight.tenantShare->scarce = gate.book->name.unit;
  if (gate.scope == Gate::Scope::AllTenants) scarce_ = gate.book->name.unit;
}

TenantShare& FairQueue::heaviestIn(Lane& lane) {
  const auto rank = [&](TenantShare& share) {
    share.set_base_hook::unlink();
    share.rankedLoad = share.load();
    lane.byLoad.insert(share);
  };
  for (; !lane.grown.empty(); lane.grown.pop_front()) rank(lane.grown.front());
  // Any other can only have shrunk.
  for (;;) {
    TenantShare& top = *lane.byLoad.rbegin();
    if (top.load() >= top.rankedLoad) return top;
    rank(top);
  }
}

Flight* FairQueue::victimFor(const Flight& newcomer) {
  std::size_t lowest = lanes_.size() - 1;
  while (lowest > newcomer.lane() && lanes_[lowest].byArrival.empty()) --lowest;
  if (lanes_[lowest].byArrival.empty()) return nullptr;

  TenantShare* heaviest = &heaviestIn(lanes_[lowest]);
  TenantShare& own = shareFor(newcomer);
  if (lowest == newcomer.lane() && own.load() + 1 / own.weight >= heaviest->load()) heaviest = &own;

  Flight* victim = nullptr;
  for (Place& place :
       heaviest->byArrival | std::views::reverse | std::views::take(kVictimsConsidered)) {
    if (victim == nullptr || place.userShare->queued > victim->userShare->queued) {
      victim = &static_cast<Flight&>(place);
    }
  }
  if (victim == nullptr || heaviest != &own) return victim;
  const auto user = own.byUser.find(newcomer.user);
  const std::int64_t wouldHave = 1 + (user == own.byUser.end() ? 0 : user->second->queued);
  return victim->userShare->queued > wouldHave ? victim : nullptr;
}

double FairQueue::partAheadOf(const Flight& newcomer) const {
  const TenantShare* tenant = find(*newcomer.tenant, newcomer.lane());
  if (tenant == nullptr || tenant->queued == 0) return 0;
  const double round =
      static_cast<double>(tenant->users.members) / static_cast<double>(tenant->queued);
  const auto found = tenant->byUser.find(newcomer.user);
  if (found == tenant->byUser.end()) return round;

  // A user who has had more than the others sits out that many rounds.
  const UserShare& user = *found->second;
  const double lead = std::max(user.served + user.owed - tenant->users.clock, 0.0);
  const double cost = guess(newcomer, tenant->scarce).cost;
  const double satOut = cost > 0 ? lead / cost : 0;
  // Each of its own takes a round too: others will have come to take the places of those who go.
  const double rounds = static_cast<double>(user.queued + 1) + satOut;
  return rounds * round - 1 / static_cast<double>(tenant->queued);
}

Flight* FairQueue::oldest(std::size_t lane) const {
  const auto& list = lanes_[lane].byArrival;
  return list.empty() ? nullptr : &static_cast<Flight&>(*list.begin().unconst());
}

void FairQueue::tidy() {
  for (Lane& lane : lanes_) {
    erase_if(lane.byTenant, [](const auto& entry) {
      return entry.second->queued == 0 && entry.second->running == 0;
    });
  }
}

}  // namespace sluice
