#include "sim/clients.hpp"

#include <cmath>

#include "base/prefetch.hpp"

namespace sluice::sim {
namespace {

/// How often output past its reservation is charged, in tokens.
constexpr std::int64_t kProgressStride = 64;
constexpr Duration kRoundTrip = 100ms;

}  // namespace

class Clients::Client final : private Applicant, private MockListener {
public:
  Client(Clients& owner, std::uint32_t slot) : owner_(owner), slot_(slot) {}

  Handle begin(const Call& call, CallWatcher& watcher, Duration delay) {
    const Handle handle{slot_, id_ = owner_.nextId_++};
    call_ = call;
    watcher_ = &watcher;
    attempt_ = {};
    if (delay > 0s) {
      setTimer(delay);
    } else {
      send();
    }
    return handle;
  }

  void drop(std::uint64_t id) {
    if (id != id_) return;
    if (state_ != State::Resting) hangUp();
    retire();
  }

  void onTimer(Time when) {
    if (when != armedFor_) return;
    armedFor_ = kNever;
    if (due_ > when) return arm();
    due_ = kNever;
    if (state_ == State::Resting) return send();
    hangUp();
    conclude();
  }

  void noteSettlement(std::uint64_t decision, const Settlement& settlement) {
    if (decision == ticket_.id) attempt_.settlement = settlement;
  }

private:
  enum class State : std::uint8_t { Resting, Waiting, Running };

  void send() {
    attempt_ = {.retry = attempt_.retry, .sentAt = owner_.clock_.now()};
    call_.request.isRetry = attempt_.retry > 0;
    state_ = State::Waiting;
    ++owner_.inEngine_;
    watcher_->onSent(attempt_);
    owner_.driver_.call([this](Engine& engine, Time now) {
      const std::uint64_t id = id_;
      const Ticket ticket = engine.submit(call_.request, *this, now);
      // A refusal may have ended the call, and this client may have been given another.
      if (id != id_ || state_ == State::Resting) return;
      ticket_ = ticket;
      if (call_.habits.patience) setTimer(*call_.habits.patience);
    });
  }

  void onDecision(Ticket ticket, const Decision& decision) override {
    prefetch(this);
    ticket_ = ticket;
    attempt_.decidedAt = decision.decidedAt;
    watcher_->onDecision(attempt_, decision);
    if (decision.verdict != Verdict::Admitted) {
      attempt_.status = statusOf(decision.reason);
      if (decision.retryAfter) attempt_.statedWait = decision.preciseRetryAfter;
      leaveEngine();
      return conclude();
    }
    state_ = State::Running;
    attempt_.reservedTokens = decision.reserved.total();
    reservedOutput_ = decision.reserved.output;
    const std::int64_t stride = call_.output > reservedOutput_ ? kProgressStride : 0;
    job_ = owner_.mock_.start(
        {call_.request.inputTokens, call_.output, call_.everyToken ? 1 : stride}, *this);
  }

  void onTokens(std::int64_t tokens) override {
    if (!attempt_.firstToken) {
      attempt_.firstToken = owner_.clock_.now();
      watcher_->onFirstToken(attempt_);
    }
    watcher_->onTokens(tokens);
    if (tokens <= reservedOutput_) return;
    owner_.driver_.call([&](Engine& engine, Time now) { engine.progress(ticket_, tokens, now); });
  }

  void onEnd(MockEnd end, std::int64_t tokens) override {
    const Usage usage{call_.request.inputTokens, tokens};
    Outcome outcome;
    switch (end) {
      case MockEnd::Completed: outcome = {.usage = usage}; break;
      case MockEnd::Cut: outcome = {.ending = Ending::Broken, .seen = usage}; break;
      case MockEnd::Error: outcome = {.ending = Ending::UpstreamError, .status = 500}; break;
      case MockEnd::Overloaded:
        attempt_.statedWait = owner_.mock_.settings().retryAfter;
        outcome = {Ending::UpstreamError, 429, {}, {}, {}, attempt_.statedWait};
        break;
    }
    attempt_.status = end == MockEnd::Cut ? 0 : outcome.status;
    settle(outcome);
    conclude();
  }

  void hangUp() {
    if (state_ == State::Running) {
      const Usage seen{call_.request.inputTokens, owner_.mock_.cancel(job_)};
      return settle({.ending = Ending::Abandoned, .seen = seen});
    }
    leaveEngine();
    owner_.driver_.call([this](Engine& engine, Time now) { engine.cancel(ticket_, now); });
  }

  void settle(Outcome outcome) {
    outcome.firstToken = attempt_.firstToken;
    leaveEngine();
    owner_.settling_ = this;
    owner_.driver_.call([&](Engine& engine, Time now) { engine.settle(ticket_, outcome, now); });
    owner_.settling_ = nullptr;
  }

  void leaveEngine() {
    state_ = State::Resting;
    due_ = kNever;
    --owner_.inEngine_;
  }

  void conclude() {
    attempt_.retryIn = retryDelay();
    watcher_->onEnd(attempt_);
    if (!attempt_.retryIn) return retire();
    ++attempt_.retry;
    setTimer(*attempt_.retryIn);
  }

  std::optional<Duration> retryDelay() {
    const int status = attempt_.status;
    const bool mayPassLater = status == 0 || status == 429 || status >= 500;
    if (!mayPassLater || attempt_.retry >= call_.habits.retries) return std::nullopt;
    if (call_.habits.retry == RetryHabit::AtOnce) return kRoundTrip;
    if (call_.habits.retry == RetryHabit::Obey && attempt_.statedWait) {
      return *attempt_.statedWait <= kLongestRetryWait ? attempt_.statedWait : std::nullopt;
    }
    // Half a second, doubling to eight, less up to a quarter.
    const double seconds = std::exp2(std::min<std::int64_t>(attempt_.retry, 4) - 1);
    return fromSeconds(seconds * (1 - owner_.jitter_.uniform() / 4));
  }

  void setTimer(Duration delay) {
    due_ = owner_.clock_.now() + delay;
    arm();
  }

  /// Patience seldom runs out, so one early timer stands in for those of many calls.
  void arm() {
    if (due_ >= armedFor_) return;
    armedFor_ = due_;
    owner_.timers_.push({due_, slot_});
    owner_.alarm_.ringBy(due_);
  }

  void retire() {
    id_ = 0;
    due_ = kNever;
    owner_.free_.push_back(slot_);
  }

  Clients& owner_;
  std::uint32_t slot_;
  State state_ = State::Resting;
  std::uint64_t id_ = 0;  ///< of its call
  Time due_ = kNever;     ///< for its next attempt, or the end of its patience
  Time armedFor_ = kNever;
  CallWatcher* watcher_ = nullptr;
  Ticket ticket_;
  MockModel::Handle job_;
  std::int64_t reservedOutput_ = 0;
  Attempt attempt_;
  Call call_;
};

Clients::Clients(Scheduler& clock, Engine& engine, MockModel& mock, std::uint64_t seed)
    : clock_(clock),
      driver_(clock, engine),
      mock_(mock),
      jitter_(seed, "retries"),
      alarm_(clock, [this] { runTimers(); }) {
  engine.addObserver(*this);
}

Clients::~Clients() = default;

Clients::Handle Clients::start(const Call& call, CallWatcher& watcher, Duration delay) {
  if (free_.empty()) {
    free_.push_back(static_cast<std::uint32_t>(clients_.size()));
    clients_.push_back(std::make_unique<Client>(*this, free_.back()));
  }
  Client& client = *clients_[free_.back()];
  free_.pop_back();
  return client.begin(call, watcher, delay);
}

void Clients::drop(Handle handle) {
  if (handle.id != 0) clients_[handle.slot]->drop(handle.id);
}

void Clients::onSettlement(const Decision& decision, const Settlement& settlement) {
  if (settling_) settling_->noteSettlement(decision.id, settlement);
}

void Clients::runTimers() {
  const Time now = clock_.now();
  while (!timers_.empty() && timers_.top().when <= now) {
    const Timer timer = timers_.top();
    timers_.pop();
    clients_[timer.slot]->onTimer(timer.when);
  }
  if (!timers_.empty()) alarm_.ringBy(timers_.top().when);
}

}  // namespace sluice::sim
