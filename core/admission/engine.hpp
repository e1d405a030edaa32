#pragma once

#include <memory>

#include "admission/decision.hpp"
#include "admission/status.hpp"
#include "limits/ledger.hpp"

namespace sluice {

/// Names a submitted request. Once that request is over, the Engine ignores its ticket.
struct Ticket {
  std::uint32_t slot = 0;
  std::uint64_t id = 0;  ///< the decision's; 0 names no request
};

/// Whoever waits for a request's decision.
class Applicant {
public:
  /// Called once, admitted or refused, unless the request is cancelled first. It may come from
  /// inside any call to the Engine, `submit` included, and may itself call the Engine. After a
  /// refusal or a settlement `decision` lasts only until this call returns.
  virtual void onDecision(Ticket ticket, const Decision& decision) = 0;

protected:
  ~Applicant() = default;
};

/// Sees every request. It must not call the Engine.
class Observer {
public:
  /// At most once with Verdict::Queued, then exactly once with another.
  virtual void onDecision(const Decision& decision) = 0;

  /// Exactly once for each admitted request.
  virtual void onSettlement(const Decision& decision, const Settlement& settlement) = 0;

protected:
  ~Observer() = default;
};

struct BookBalances {
  BookName name;
  std::vector<Balance> balances;
};

/// Decides for each request: go, wait or no. It does no I/O, reads no clock and takes no lock: its
/// driver passes the time in, and calls `advance` at `nextDeadline`, which any call may move.
class Engine {
public:
  /// Decision ids count up from `firstId`, which is not 0.
  Engine(PolicyPtr policy, Ledger& ledger, Time now, std::uint64_t firstId = 1);
  ~Engine();

  void addObserver(Observer& observer);

  Ticket submit(const Request& request, Applicant& applicant, Time now);

  /// The client left before its decision; this costs it nothing. If the request turns out to have
  /// been admitted already, it is settled as never sent.
  void cancel(Ticket ticket, Time now);

  /// A stream has given `outputTokens` so far. Only what passes `Decision::reserved.output` is
  /// charged, so a driver need not call before that.
  void progress(Ticket ticket, std::int64_t outputTokens, Time now);

  /// Ends an admitted request.
  void settle(Ticket ticket, const Outcome& outcome, Time now);

  /// Takes the ledger's answers, and does what is due by `now`.
  void advance(Time now);

  /// Or kNever. It is cheap to ask after every call.
  Time nextDeadline() const;

  /// Keeps the books. Running requests finish; waiting and new ones see the change.
  void setPolicy(PolicyPtr policy, Time now);
  const PolicyPtr& policy() const;

  /// Refuses what waits, and all that comes, with Reason::ShuttingDown.
  void drain(Time now);

  /// Requests that have been submitted and are not over.
  std::size_t openRequests() const;

  /// Takes time in proportion to the limits and the open requests.
  EngineStatus status(Time now);

  /// The balances that changed at or after `since`, of the rates that must outlast a restart:
  /// calendar ones, and any with a period of over an hour.
  std::vector<BookBalances> lastingBalances(Time since, Time now);

  /// Raises balances to what is left of these by now. Books not in the policy are passed over.
  void restore(const std::vector<BookBalances>& books, Time now);

private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace sluice
