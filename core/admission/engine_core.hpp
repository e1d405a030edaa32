#pragma once

#include <deque>

#include "admission/queue/waiting_room.hpp"

namespace sluice {

/// The life of a request: planned, put to the ledger, perhaps queued, then admitted and settled, or
/// refused. Each public function is the Engine's of the same name.
class Engine::Core {
public:
  Core(PolicyPtr policy, Ledger& ledger, Time now, std::uint64_t firstId);

  /// Brings the Engine up to `now`, makes a change, and does all that follows from it.
  template <class Change>
  void step(Time now, Change change) {
    now_ = std::max(now_, now);
    if (nextDeadline() <= now_) expire();
    change();
    run();
  }

  Ticket submit(const Request& request, Applicant& applicant);
  void cancel(Ticket ticket);
  void progress(Ticket ticket, std::int64_t outputTokens);
  void settle(Ticket ticket, const Outcome& outcome);
  void setPolicy(PolicyPtr policy);
  void drain();
  Time nextDeadline() const;

  Time now() const { return now_; }

  Ledger& ledger;
  Rulebook rulebook;
  FlightPool flights;
  WaitingRoom room;
  std::vector<Observer*> observers;

private:
  const QueuePolicy& queuePolicy() const { return rulebook.policy()->queue; }

  void run();
  void expire();
  void tell(Flight& flight);

  bool planOrRefuse(Flight& flight);
  void ask(Flight& flight, bool mayDispatch);
  void onAnswer(Flight& flight);
  bool refuseIfOverLimit(Flight& flight);
  void enqueue(Flight& flight);
  void requeueAll();

  void decide(Flight& flight, Verdict verdict);
  void admit(Flight& flight);
  void refuse(Flight& flight, Reason reason);
  void shed(Flight& flight, Reason reason, const Forecast& forecast);
  void withdraw(Flight& flight);
  void finish(Flight& flight);

  Time now_;
  std::uint64_t nextId_;
  std::uint64_t edition_ = 0;  ///< counts changes to the rules
  bool draining_ = false;
  bool running_ = false;       ///< an applicant is calling back, and `run` is further up the stack
  std::deque<Ticket> outbox_;  ///< decided, and not yet told
};

}  // namespace sluice
