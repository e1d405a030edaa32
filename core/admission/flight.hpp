#pragma once

#include "admission/engine.hpp"
#include "admission/queue/place.hpp"
#include "admission/rulebook.hpp"
#include "base/prefetch.hpp"

namespace sluice {

/// One request, from its arrival until it is over.
///
/// `lines[i]` is the ledger's side of `decision.checks[i]`. Lines past the checks were taken under
/// limits that have since left the policy, and remain to be settled.
struct Flight : Reservation, Place {
  enum class Stage : std::uint8_t {
    Free,
    Arriving,  ///< neither queued nor admitted yet
    Waiting,
    Running,
    Over,  ///< its slot is kept until the ledger has answered and the applicant been told
  };

  Stage stage = Stage::Free;
  std::uint32_t slot = 0;
  Decision decision;
  Applicant* applicant = nullptr;  ///< null once told, or gone
  TenantState* tenant = nullptr;
  const Model* model = nullptr;  ///< in `decision.policy`
  Subject user = kEveryone;
  std::uint64_t plannedIn = 0;  ///< which edition of the rules its lines follow
  std::uint64_t askedAt = 0;    ///< the count of releases when the ledger was last asked
  bool asking = false;          ///< the ledger holds the lines
  bool beingTold = false;
  bool wasQueued = false;
  std::int64_t streamed = 0;

  Ticket ticket() const { return {slot, decision.id}; }
  std::size_t lane() const { return indexOf(decision.priority); }

  /// For one that has waited or run, and has left the cache meanwhile.
  void warm() const {
    prefetchEach(lines);
    prefetchEach(decision.checks);
    prefetch(tenant);
    for (const Line& line : lines) prefetch(line.book);
  }
};

/// Keeps flights in place and uses them again, so that a request allocates nothing.
class FlightPool {
public:
  Flight& acquire() {
    if (spare_.empty()) {
      spare_.push_back(flights_.emplace_back(std::make_unique<Flight>()).get());
      spare_.back()->slot = static_cast<std::uint32_t>(flights_.size() - 1);
    }
    Flight& flight = *spare_.back();
    spare_.pop_back();
    return flight;
  }

  void release(Flight& flight) {
    flight.stage = Flight::Stage::Free;
    flight.decision.policy.reset();
    spare_.push_back(&flight);
  }

  /// Null once the ticket's slot has been released.
  Flight* find(Ticket ticket) {
    if (ticket.slot >= flights_.size()) return nullptr;
    Flight& flight = *flights_[ticket.slot];
    prefetch(&flight);
    return flight.stage != Flight::Stage::Free && flight.decision.id == ticket.id ? &flight
                                                                                  : nullptr;
  }

  std::size_t inUse() const { return flights_.size() - spare_.size(); }

  template <class Visitor>
  void forEach(Visitor visit) {
    for (const auto& flight : flights_) {
      if (flight->stage != Flight::Stage::Free) visit(*flight);
    }
  }

private:
  std::vector<std::unique_ptr<Flight>> flights_;
  std::vector<Flight*> spare_;
};

}  // namespace sluice
