#include "admission/queue/waiting_room.hpp"

#include "limits/tally.hpp"

namespace sluice {
namespace {

/// A request is refused when its expected wait passes this part of `max_wait`. The rest is room
/// for the estimate's error.
constexpr double kSafePartOfMaxWait = 0.75;

/// How often to try a gate that no release will open.
constexpr Duration kBlindRetry = 100ms;

bool mustWaitFor(const Line& line) {
  return line.role == Role::Queue && !line.taken;
}

Duration boundedWait(double seconds) {
  return fromSeconds(std::min(seconds, toSeconds(kLongestWait)));
}

/// The soonest that a rate could have room, were all that is reserved there to come back.
Duration soonest(const Line& line, std::int64_t reserved) {
  if (line.fits()) return {};
  const std::int64_t lacking = line.need - line.had;
  const std::int64_t refundable = countsRequests(line.book->name.unit) ? 0 : reserved;
  const double unmet = 1 - static_cast<double>(refundable) / static_cast<double>(lacking);
  return boundedWait(toSeconds(line.wait) * std::max(unmet, 0.0));
}

}  // namespace

bool WaitingRoom::mayGoAtOnce(const Flight& flight) {
  const bool queueIsMoving = worthTrying_ || attempt_ != nullptr;
  const auto isBusy = [&](const Gate* gate) {
    return gate != nullptr && (gate->closed || (queueIsMoving && gate->waiting > 0));
  };
  if (isBusy(gates_.holdOn(flight.decision.request))) return false;
  return queue_.size() == 0 || std::ranges::none_of(flight.lines, [&](const Line& line) {
           return mustWaitFor(line) && isBusy(gates_.find(line));
         });
}

Forecast WaitingRoom::forecast(const Flight& flight, const QueuePolicy& policy, Time now) {
  const Duration maxWait = policy.lanes[flight.lane()].maxWait;
  const Claimant who = claimantOf(flight);
  Forecast forecast{.isTooLong = maxWait == 0s};
  Duration certain{};
  if (const Gate* hold = gates_.holdOn(flight.decision.request); hold && hold->closed) {
    forecast.wait = certain = hold->opensAt - now;
  }

  static const GateMeter unused;
  for (std::size_t i = 0; i < flight.decision.checks.size(); ++i) {
    const Line& line = flight.lines[i];
    if (!mustWaitFor(line)) continue;
    const Gate* gate = gates_.find(line);
    if (line.fits() && (gate == nullptr || !gate->closed)) continue;
    const GateMeter& meter = gate ? gate->meter : unused;
    if (!forecast.line) forecast.line = i;
    certain = std::max(certain, soonest(line, meter.inUse()));

    const auto drain = meter.drain(line.book->quotaOf(line.subject));
    if (!drain) continue;
    const GateMeter::Backlog backlog = meter.backlogOf(who);
    const bool isOwnGate = line.subject != kEveryone;
    const double ahead =
        static_cast<double>(backlog.amount) * (isOwnGate ? 1 : queue_.partAheadOf(flight));
    const double lacking = std::max(ahead + static_cast<double>(line.need - line.had), 0.0);
    const Duration wait =
        boundedWait(lacking / std::max(*drain * meter.shareOf(who, policy, now), 1e-9));
    // A tenant with nothing queued may always try: its share of an idle spell is anyone's guess.
    if (backlog.requests > 0 && wait > maxWait * kSafePartOfMaxWait) forecast.isTooLong = true;
    if (wait >= forecast.wait.value_or(0s)) {
      forecast.wait = wait;
      forecast.line = i;
    }
  }
  if (certain > maxWait) {
    forecast.isTooLong = forecast.isCertain = true;
    forecast.wait = std::max(certain, forecast.line ? flight.lines[*forecast.line].wait : certain);
  }
  return forecast;
}

bool WaitingRoom::hasRoomFor(const Flight& flight, const QueuePolicy& policy) const {
  return queue_.size() < policy.maxDepth &&
         bytes_ + flight.decision.request.bodyBytes <= policy.maxBytes;
}

void WaitingRoom::enter(Flight& flight, bool answered, Time now) {
  flight.stops.clear();
  for (std::size_t i = 0; i < flight.lines.size(); ++i) {
    const Line& line = flight.lines[i];
    if (mustWaitFor(line)) flight.stops.push_back({&gates_.at(line), i, line.need});
  }
  if (Gate* hold = gates_.holdOn(flight.decision.request)) flight.stops.push_back({hold, 0, 1});
  flight.stage = Flight::Stage::Waiting;
  queue_.add(flight);
  bytes_ += flight.decision.request.bodyBytes;
  worthTrying_ = true;

  for (const Place::Stop& stop : flight.stops) {
    Gate& gate = *stop.gate;
    ++gate.waiting;
    gate.meter.onQueued(flight.tenantShare->claimant, stop.need, now);
    if (!gate.closed || gate.book == nullptr) continue;
    queue_.noteScarce(flight, gate);
    // It may go before the larger request that closed the gate, so try again once it could fit.
    const Line& line = flight.lines[stop.line];
    if (!answered || line.fits()) {
      open(gate);
    } else if (line.wait > 0s && now + line.wait < gate.opensAt) {
      gates_.close(gate, now + line.wait);
    }
  }
}

void WaitingRoom::leaveGates(Flight& flight, const Claimant& claimant) {
  bytes_ -= flight.decision.request.bodyBytes;
  for (const Place::Stop& stop : flight.stops) {
    Gate& gate = *stop.gate;
    --gate.waiting;
    gate.meter.onUnqueued(claimant, stop.need);
    if (gate.book && (gate.waiting == 0 || gate.closedFor == flight.decision.id)) open(gate);
    gates_.dropIfUnused(gate);
  }
  flight.stops.clear();
}

void WaitingRoom::leave(Flight& flight) {
  const Claimant claimant = flight.tenantShare->claimant;
  queue_.remove(flight);
  leaveGates(flight, claimant);
}

std::vector<Flight*> WaitingRoom::empty() {
  std::vector<Flight*> flights;
  for (std::size_t lane = 0; lane < kCountOf<Priority>; ++lane) {
    while (Flight* flight = queue_.oldest(lane)) {
      leave(*flight);
      flight->stage = Flight::Stage::Arriving;
      flights.push_back(flight);
    }
  }
  std::ranges::sort(flights, {}, [](const Flight* flight) { return flight->decision.id; });
  return flights;
}

Flight* WaitingRoom::nextAttempt() {
  if (!worthTrying_ || attempt_ != nullptr) return nullptr;
  Flight* flight = queue_.next();
  worthTrying_ = flight != nullptr;
  attempt_ = flight;
  return flight;
}

void WaitingRoom::onAnswer(const Flight& flight) {
  if (attempt_ == &flight) attempt_ = nullptr;
}

void WaitingRoom::closeFor(const Flight& flight, const Place::Stop& stop, Time now) {
  Gate& gate = *stop.gate;
  const Line& line = flight.lines[stop.line];
  queue_.noteScarce(flight, gate);
  // What came back while the ledger was answering may be just what it lacked.
  if (gate.lastRelease > flight.askedAt) return;

  Duration wait = line.wait > 0s ? line.wait : kLongestWait;
  if (pollInterval_) wait = std::min(wait, *pollInterval_);
  // In a full book the line has moved to the shared balance, whose releases pass this gate by.
  if (line.subject != gate.subject) wait = std::min(wait, kBlindRetry);
  gates_.close(gate, wait < kLongestWait ? now + wait : kNever);
  gate.closedFor = flight.decision.id;
}

void WaitingRoom::block(Flight& flight, Time now) {
  const auto lacks = [&](const Place::Stop& stop) {
    return stop.gate->book != nullptr && !flight.lines[stop.line].fits();
  };
  // Only the narrowest close: whoever is stuck on a limit of their own holds back nobody else.
  Gate::Scope narrowest = Gate::Scope::AllTenants;
  for (const Place::Stop& stop : flight.stops) {
    if (lacks(stop)) narrowest = std::max(narrowest, stop.gate->scope);
  }
  for (const Place::Stop& stop : flight.stops) {
    if (!lacks(stop) || stop.gate->scope != narrowest) continue;
    closeFor(flight, stop, now);
    flight.decision.decisive = stop.line;
  }
}

void WaitingRoom::onAdmitted(Flight& flight, const QueuePolicy& policy, Time now) {
  const Claimant claimant = flight.flow ? flight.tenantShare->claimant : claimantOf(flight);
  if (flight.flow) {
    queue_.dispatch(flight, policy);
    leaveGates(flight, claimant);
  }
  flight.stage = Flight::Stage::Running;
  for (std::size_t i = 0; i < flight.decision.checks.size(); ++i) {
    const Line& line = flight.lines[i];
    if (line.role == Role::Queue && !hasManySubjects(line.book->name.per)) {
      gates_.at(line).meter.onDispatched(claimant, flight.decision.checks[i].need, now);
    }
  }
}

void WaitingRoom::onSettled(Flight& flight, const Settlement& settlement,
                            const QueuePolicy& policy) {
  queue_.settle(flight, settlement, policy);
  for (std::size_t i = 0; i < flight.decision.checks.size(); ++i) {
    const Line& line = flight.lines[i];
    if (line.role == Role::Queue && !hasManySubjects(line.book->name.per)) {
      gates_.at(line).meter.onSettled(flight.decision.checks[i].need, line.used, settlement.at);
    }
  }
}

void WaitingRoom::onRelease(const Flight& flight) {
  ++releases_;
  for (const Line& line : flight.lines) {
    if (!line.taken || (line.used >= line.need && !isHeld(line.book->name.unit))) continue;
    if (Gate* gate = gates_.find(line)) {
      gate->lastRelease = releases_;
      open(*gate);
    }
  }
}

void WaitingRoom::onRaised(const Book& book) {
  if (Gate* gate = gates_.find({.book = &book})) {
    gate->lastRelease = ++releases_;
    open(*gate);
  }
}

bool WaitingRoom::hold(const Request& request, Time until) {
  Gate* gate = gates_.holdOn(request);
  const bool isNew = gate == nullptr;
  if (isNew) gate = gates_.addHold(request);
  if (gate == nullptr) return false;
  gates_.close(*gate, gate->closed ? std::max(until, gate->opensAt) : until);
  return isNew;
}

void WaitingRoom::open(Gate& gate) {
  if (!gate.closed) return;
  gates_.open(gate);
  queue_.unpark(gate);
  worthTrying_ = true;
}

void WaitingRoom::openDueGates(Time now) {
  while (Gate* gate = gates_.due(now)) open(*gate);
}

Flight* WaitingRoom::overdue(const QueuePolicy& policy, Time now) const {
  for (std::size_t lane = 0; lane < policy.lanes.size(); ++lane) {
    Flight* flight = queue_.oldest(lane);
    if (flight && flight->decision.arrivedAt + policy.lanes[lane].maxWait <= now) return flight;
  }
  return nullptr;
}

Time WaitingRoom::nextDeadline(const QueuePolicy& policy) const {
  Time deadline = gates_.nextOpening();
  if (queue_.size() == 0) return deadline;
  for (std::size_t lane = 0; lane < policy.lanes.size(); ++lane) {
    if (const Flight* flight = queue_.oldest(lane)) {
      deadline = std::min(deadline, flight->decision.arrivedAt + policy.lanes[lane].maxWait);
    }
  }
  return deadline;
}

void WaitingRoom::tidy() {
  queue_.tidy();
  gates_.tidy();
}

}  // namespace sluice
