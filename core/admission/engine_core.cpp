#include "admission/engine_core.hpp"

#include "admission/cost.hpp"
#include "admission/plan.hpp"
#include "base/hash.hpp"

namespace sluice {
namespace {

using Stage = Flight::Stage;

/// However long an upstream asks for, it is tried again after this.
constexpr Duration kLongestHold = 60s;

/// A guessed wait is kept within these. Past a minute, clients are told not to retry at all.
constexpr Duration kShortestGuess = 1s;
constexpr Duration kLongestGuess = 60s;

Reason reasonFor(Unit unit) {
  if (isHeld(unit)) return Reason::Concurrency;
  return unit == Unit::Usd ? Reason::Budget : Reason::RateLimit;
}

/// Evenly spread over [0, 1) as ids count up.
double spreadOf(std::uint64_t id) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return static_cast<double>((id * kGoldenRatio) >> 11) * 0x1p-53;
}

/// Sets what each line has used, for `extend` or `settle`.
void setUsed(Flight& flight, const Usage& usage) {
  const auto& checks = flight.decision.checks;
  for (std::size_t i = 0; i < flight.lines.size(); ++i) {
    Line& line = flight.lines[i];
    const bool cachedIsFree = i < checks.size() && checks[i].limit->cachedIsFree;
    line.used = amountOf(line.book->name.unit, cachedIsFree ? withoutCacheReads(usage) : usage,
                         flight.model->price);
  }
}

void setUnused(Flight& flight) {
  for (Line& line : flight.lines) line.used = 0;
}

Usage paidSoFar(const Flight& flight) {
  const Usage& reserved = flight.decision.reserved;
  return {.input = reserved.input, .output = std::max(reserved.output, flight.streamed)};
}

}  // namespace

Engine::Core::Core(PolicyPtr policy, Ledger& books, Time now, std::uint64_t firstId)
    : ledger(books), room(books.pollInterval()), now_(now), nextId_(firstId) {
  setPolicy(std::move(policy));
}

void Engine::Core::run() {
  if (std::exchange(running_, true)) return;
  for (;;) {
    if (Reservation* answer = ledger.nextAnswer()) {
      onAnswer(static_cast<Flight&>(*answer));
    } else if (Flight* next = room.nextAttempt()) {
      ask(*next, true);
    } else if (!outbox_.empty()) {
      Flight* decided = flights.find(outbox_.front());
      outbox_.pop_front();
      if (decided && decided->applicant) tell(*decided);
    } else {
      break;
    }
  }
  running_ = false;
}

void Engine::Core::expire() {
  if (rulebook.expiresAt() <= now_) setPolicy(rulebook.policy());
  room.openDueGates(now_);
  while (Flight* flight = room.overdue(queuePolicy(), now_)) {
    shed(*flight, Reason::QueueTimeout, room.forecast(*flight, queuePolicy(), now_));
  }
}

Time Engine::Core::nextDeadline() const {
  return std::min(rulebook.expiresAt(), room.nextDeadline(queuePolicy()));
}

void Engine::Core::tell(Flight& flight) {
  flight.beingTold = true;
  std::exchange(flight.applicant, nullptr)->onDecision(flight.ticket(), flight.decision);
  flight.beingTold = false;
  if (flight.stage == Stage::Over) finish(flight);
}

Ticket Engine::Core::submit(const Request& request, Applicant& applicant) {
  Flight& flight = flights.acquire();
  flight.stage = Stage::Arriving;
  flight.applicant = &applicant;
  flight.tenant = rulebook.find(request.tenant);
  flight.user = stableHash(request.user);
  flight.wasQueued = false;
  flight.streamed = 0;
  flight.lines.clear();
  if (flight.tenant) {
    prefetch(flight.tenant);
    ++flight.tenant->open;
  }

  Decision& decision = flight.decision;
  decision.id = nextId_++;
  decision.request = request;
  decision.reason = Reason::None;
  decision.priority = Priority::Standard;
  decision.reserved = {};
  decision.outputIsEstimate = false;
  decision.arrivedAt = now_;
  decision.expectedWait = decision.retryAfter = std::nullopt;
  decision.preciseRetryAfter = {};

  if (planOrRefuse(flight)) ask(flight, room.mayGoAtOnce(flight));
  return flight.ticket();
}

bool Engine::Core::planOrRefuse(Flight& flight) {
  flight.plannedIn = edition_;
  Reason reason = plan(flight, rulebook.policy());
  if (reason == Reason::None && draining_) {
    reason = Reason::ShuttingDown;
    flight.decision.retryAfter = flight.decision.preciseRetryAfter = kShortestGuess;
  }
  if (reason != Reason::None) refuse(flight, reason);
  return reason == Reason::None;
}

void Engine::Core::ask(Flight& flight, bool mayDispatch) {
  flight.mayDispatch = mayDispatch;
  flight.unavailable = false;
  flight.asking = true;
  flight.askedAt = room.releases();
  ledger.reserve(flight, now_);
}

void Engine::Core::onAnswer(Flight& flight) {
  flight.asking = false;
  room.onAnswer(flight);
  if (flight.stage == Stage::Over) return withdraw(flight);
  if (flight.unavailable) return refuse(flight, Reason::StoreUnavailable);
  recordAnswer(flight);
  if (refuseIfOverLimit(flight)) return;

  const bool hasAll = std::ranges::all_of(
      flight.lines, [](const Line& line) { return line.taken || line.role == Role::Shadow; });
  if (hasAll && flight.mayDispatch) return admit(flight);
  if (flight.stage == Stage::Waiting) return room.block(flight, now_);

  if (flight.plannedIn == edition_ && !flight.wasQueued) return enqueue(flight);
  if (!planOrRefuse(flight)) return;
  if (flight.wasQueued) return room.enter(flight, false, now_);
  ask(flight, room.mayGoAtOnce(flight));
}

bool Engine::Core::refuseIfOverLimit(Flight& flight) {
  Decision& decision = flight.decision;
  std::optional<std::size_t> longest;
  for (std::size_t i = 0; i < decision.checks.size(); ++i) {
    Check& check = decision.checks[i];
    if (check.result != CheckResult::Refused) continue;
    if (isHeld(check.limit->unit)) {
      // The first of the holder's requests to end: the more there are, the sooner.
      const double holders =
          static_cast<double>(check.quota.size) / static_cast<double>(std::max(check.need, 1L));
      check.wait = std::clamp(fromSeconds(flight.tenant->habits.secondsOr(0) / (holders + 1)),
                              kShortestGuess, kLongestGuess);
    }
    if (!longest || check.wait > decision.checks[*longest].wait) longest = i;
  }
  if (!longest) return false;
  decision.decisive = longest;
  decision.retryAfter = decision.preciseRetryAfter = decision.checks[*longest].wait;
  refuse(flight, reasonFor(decision.checks[*longest].limit->unit));
  return true;
}

void Engine::Core::enqueue(Flight& flight) {
  const QueuePolicy& policy = queuePolicy();
  const Forecast forecast = room.forecast(flight, policy, now_);
  flight.decision.expectedWait = forecast.wait;
  flight.decision.decisive = forecast.line;
  if (forecast.isTooLong) return shed(flight, Reason::WaitTooLong, forecast);

  while (!room.hasRoomFor(flight, policy)) {
    const bool couldFit = flight.decision.request.bodyBytes <= policy.maxBytes;
    Flight* victim = couldFit ? room.victimFor(flight) : nullptr;
    if (victim == nullptr) return shed(flight, Reason::QueueFull, forecast);
    shed(*victim, Reason::Displaced, room.forecast(*victim, policy, now_));
  }

  room.enter(flight, true, now_);
  flight.wasQueued = true;
  decide(flight, Verdict::Queued);
}

void Engine::Core::decide(Flight& flight, Verdict verdict) {
  flight.decision.verdict = verdict;
  flight.decision.decidedAt = now_;
  for (Observer* observer : observers) observer->onDecision(flight.decision);
  if (verdict != Verdict::Queued && flight.applicant) outbox_.push_back(flight.ticket());
}

void Engine::Core::admit(Flight& flight) {
  room.onAdmitted(flight, queuePolicy(), now_);
  ++flight.tenant->inFlight;
  decide(flight, Verdict::Admitted);
}

void Engine::Core::refuse(Flight& flight, Reason reason) {
  flight.decision.reason = reason;
  for (Check& check : flight.decision.checks) check.left = check.had;
  decide(flight, Verdict::Refused);
  withdraw(flight);
}

void Engine::Core::shed(Flight& flight, Reason reason, const Forecast& forecast) {
  Decision& decision = flight.decision;
  const QueuePolicy& policy = queuePolicy();
  // Those refused together must not come back together.
  const auto spread = [&](Duration wait) {
    return wait + std::chrono::floor<Duration>(wait * spreadOf(decision.id));
  };
  if (policy.retryAfter) {
    decision.retryAfter = policy.retryAfter;
    decision.preciseRetryAfter = spread(*policy.retryAfter);
  } else if (forecast.isCertain) {
    decision.retryAfter = decision.preciseRetryAfter = *forecast.wait;
  } else {
    const Duration backlog = forecast.wait.value_or(policy.lanes[flight.lane()].maxWait);
    decision.retryAfter = decision.preciseRetryAfter =
        spread(std::clamp(backlog, kShortestGuess, kLongestGuess / 2));
  }
  if (!decision.decisive) decision.decisive = forecast.line;
  refuse(flight, reason);
}

/// Ends a request that never ran, at no cost. If the ledger has its lines, that waits for the
/// answer.
void Engine::Core::withdraw(Flight& flight) {
  if (flight.flow) room.leave(flight);
  flight.stage = Stage::Over;
  if (!flight.asking && std::ranges::any_of(flight.lines, &Line::taken)) {
    setUnused(flight);
    room.onRelease(flight);
    ledger.settle(flight, now_);
  }
  finish(flight);
}

void Engine::Core::finish(Flight& flight) {
  if (flight.asking || flight.applicant || flight.beingTold) return;
  if (flight.tenant) --flight.tenant->open;
  flights.release(flight);
}

void Engine::Core::cancel(Ticket ticket) {
  Flight* flight = flights.find(ticket);
  if (flight == nullptr) return;
  flight->applicant = nullptr;
  if (flight->stage == Stage::Running) return settle(ticket, {Ending::NotSent, 0});
  if (flight->stage == Stage::Over) return finish(*flight);
  decide(*flight, Verdict::Abandoned);
  withdraw(*flight);
}

void Engine::Core::progress(Ticket ticket, std::int64_t outputTokens) {
  Flight* flight = flights.find(ticket);
  if (flight == nullptr || flight->stage != Stage::Running) return;
  if (outputTokens <= paidSoFar(*flight).output) return;
  flight->streamed = std::min(outputTokens, kMaxTokens);
  setUsed(*flight, paidSoFar(*flight));
  ledger.extend(*flight, now_);
}

void Engine::Core::settle(Ticket ticket, const Outcome& outcome) {
  Flight* found = flights.find(ticket);
  if (found == nullptr || found->stage != Stage::Running) return;
  Flight& flight = *found;
  flight.warm();
  if (flight.userShare) prefetch(flight.userShare);
  const Decision& decision = flight.decision;
  const Settlement settlement = settlementOf(outcome, paidSoFar(flight), flight.model->price, now_);
  if (outcome.ending == Ending::NotSent) {
    setUnused(flight);
  } else {
    setUsed(flight, settlement.charged);
  }
  room.onSettled(flight, settlement, queuePolicy());
  room.onRelease(flight);
  ledger.settle(flight, now_);

  --flight.tenant->inFlight;
  flight.tenant->habits.learn(decision, settlement);
  rulebook.adapt(decision, settlement, [this](const Book& book) { room.onRaised(book); });
  for (Observer* observer : observers) observer->onSettlement(decision, settlement);

  if (isOverloadStatus(outcome.status) && outcome.retryAfter.value_or(0s) > 0s &&
      room.hold(decision.request, now_ + std::min(*outcome.retryAfter, kLongestHold))) {
    requeueAll();
  }
  flight.stage = Stage::Over;
  flight.applicant = nullptr;
  finish(flight);
}

/// Those who wait are planned again under the present rules, and keep their order.
void Engine::Core::requeueAll() {
  ++edition_;
  for (Flight* flight : room.empty()) {
    // One whose lines are with the ledger comes back in with the answer.
    if (!flight->asking && planOrRefuse(*flight)) room.enter(*flight, false, now_);
  }
}

void Engine::Core::setPolicy(PolicyPtr policy) {
  rulebook.apply(std::move(policy), now_);
  requeueAll();

  std::vector<bool> busy(rulebook.bookSlots());
  flights.forEach([&](const Flight& flight) {
    for (const Line& line : flight.lines) busy[line.book->index] = true;
  });
  rulebook.tidy(busy, [&](const Book& book) {
    if (!ledger.close(book, now_)) return false;
    room.gates().drop(book);
    return true;
  });
  room.tidy();
}

void Engine::Core::drain() {
  draining_ = true;
  requeueAll();
}

}  // namespace sluice
