#pragma once

#include "admission/queue/fair_queue.hpp"

namespace sluice {

/// What lies ahead of a request that cannot go at once.
struct Forecast {
  std::optional<Duration> wait;     ///< unknown until a drain rate is
  bool isTooLong = false;           ///< it should be refused now
  bool isCertain = false;           ///< nothing can shorten the wait
  std::optional<std::size_t> line;  ///< of the limit that it waits longest for
};

/// The queue and its gates together: who must wait, for how long, and when to try again.
class WaitingRoom {
public:
  /// `pollInterval` is the ledger's.
  explicit WaitingRoom(std::optional<Duration> pollInterval) : pollInterval_(pollInterval) {}

  /// Whether a new request would pass nobody by going now.
  bool mayGoAtOnce(const Flight& flight);

  /// For a request with the ledger's answer, in the queue or not.
  Forecast forecast(const Flight& flight, const QueuePolicy& policy, Time now);

  bool hasRoomFor(const Flight& flight, const QueuePolicy& policy) const;
  Flight* victimFor(const Flight& flight) { return queue_.victimFor(flight); }

  /// `answered` is false for a request whose lines the ledger has not seen since they were planned.
  void enter(Flight& flight, bool answered, Time now);
  void leave(Flight& flight);

  /// Takes everybody out, in order of arrival.
  std::vector<Flight*> empty();

  /// The request to put to the ledger next. It is null until the last one's answer is known.
  Flight* nextAttempt();

  /// The ledger has answered about this request, whatever became of it.
  void onAnswer(const Flight& flight);

  /// The request had its turn and found too little: closes the gates that lack it.
  void block(Flight& flight, Time now);

  void onAdmitted(Flight& flight, const QueuePolicy& policy, Time now);
  void onSettled(Flight& flight, const Settlement& settlement, const QueuePolicy& policy);

  /// Call with `used` set, before the ledger closes the lines: opens the gates that gain by it.
  void onRelease(const Flight& flight);

  /// The book's quota has grown.
  void onRaised(const Book& book);

  /// Pauses dispatch to a request's upstream and model. True if that is a new gate, which those
  /// who are waiting already know nothing of.
  bool hold(const Request& request, Time until);

  void openDueGates(Time now);

  /// A request that has waited for `max_wait`, or null.
  Flight* overdue(const QueuePolicy& policy, Time now) const;
  Time nextDeadline(const QueuePolicy& policy) const;

  /// Forgets what only tenants that have gone quiet were using.
  void tidy();

  std::uint64_t releases() const { return releases_; }
  const FairQueue& queue() const { return queue_; }
  Gates& gates() { return gates_; }

private:
  void open(Gate& gate);
  void closeFor(const Flight& flight, const Place::Stop& stop, Time now);
  void leaveGates(Flight& flight, const Claimant& claimant);

  std::optional<Duration> pollInterval_;
  Gates gates_;
  FairQueue queue_;
  std::int64_t bytes_ = 0;
  std::uint64_t releases_ = 0;
  bool worthTrying_ = false;         ///< somebody may have no closed gate
  const Flight* attempt_ = nullptr;  ///< whose turn the ledger is deciding
};

}  // namespace sluice
