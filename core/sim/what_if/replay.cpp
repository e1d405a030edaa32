#include "sim/what_if/replay.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/format.hpp"
#include "sim/world.hpp"

namespace sluice::sim {
namespace {

class Replay {
public:
  Replay(const Demand& demand, const PolicyPtr& policy, const ReplayWatcher& watcher)
      : demand_(demand),
        arrivals_(demand.window.arrivals),
        watcher_(watcher),
        clock_(std::min(demand.window.from, arrivals_.empty() ? kNever : arrivals_.front().at)),
        sandbox_(policy, clock_.now()),
        driver_(clock_, sandbox_.engine) {
    clients_.reserve(demand.wants.size());
  }

  bool run(const std::stop_token& stop) {
    auto opening = demand_.openings.begin();
    for (const Want& want : demand_.wants) {
      if (stop.stop_requested()) return false;
      for (; opening != demand_.openings.end() && opening->balance.at <= want.start; ++opening) {
        restore(*opening);
      }
      clock_.runUntil(want.start);
      clients_.emplace_back(*this, want).send();
    }
    clock_.runUntil(demand_.window.to);
    return true;
  }

private:
  /// A recorded client. It retries as it really did; where it really got in, as its tenant's do.
  class Client final : private Applicant {
  public:
    Client(Replay& replay, const Want& want)
        : replay_(replay), want_(want), recorded_(want.first) {}

    void send() {
      const telemetry::Arrival& arrival = replay_.arrivals_[recorded_];
      waiting_ = true;
      replay_.driver_.call(
          [&](Engine& engine, Time now) { ticket_ = engine.submit(arrival.request, *this, now); });
      if (!waiting_ || arrival.verdict != Verdict::Abandoned) return;
      replay_.clock_.after(arrival.waited, [this] {
        if (!waiting_) return;
        replay_.driver_.call([this](Engine& engine, Time now) { engine.cancel(ticket_, now); });
      });
    }

  private:
    void onDecision(Ticket ticket, const Decision& decision) override {
      waiting_ = false;
      ticket_ = ticket;
      if (want_.counts) replay_.watcher_(want_, attempt_ == 0, decision);
      if (decision.verdict == Verdict::Admitted) {
        replay_.clock_.after(want_.service.length, [this] { settle(); });
      } else if (const auto gap = nextAttemptAfter(decision)) {
        ++attempt_;
        replay_.clock_.after(*gap, [this] { send(); });
      }
    }

    std::optional<Duration> nextAttemptAfter(const Decision& decision) {
      const telemetry::Arrival& real = replay_.arrivals_[recorded_];
      if (const auto next = replay_.demand_.nextAttempt[recorded_]; next != Want::kNone) {
        recorded_ = next;
        // A gap near a rate's stated wait was an obeyed one, and must hit that instant here too.
        const Duration gap = replay_.arrivals_[next].at - (real.at + real.waited);
        const bool obeys =
            decision.reason == Reason::RateLimit && 2 * gap >= decision.preciseRetryAfter;
        return obeys ? decision.preciseRetryAfter : gap;
      }
      const auto& habits = replay_.demand_.tenants[want_.tenant];
      if (real.verdict == Verdict::Refused || !decision.retryAfter ||
          attempt_ >= habits.refused.size() || habits.refused[attempt_] == 0) {
        return std::nullopt;
      }
      const bool retries =
          replay_.random_.below(habits.refused[attempt_]) < habits.retried[attempt_];
      return retries ? std::optional(decision.preciseRetryAfter) : std::nullopt;
    }

    void settle() {
      replay_.driver_.call([this](Engine& engine, Time now) {
        const Service& service = want_.service;
        Outcome outcome{service.ending, service.status, service.usage};
        if (service.firstToken) outcome.firstToken = now - service.length + *service.firstToken;
        engine.settle(ticket_, outcome, now);
      });
    }

    Replay& replay_;
    Want want_;  ///< a copy: it is read long after, and would be one more wait for memory
    std::uint32_t recorded_;  ///< the arrival that its current attempt repeats
    std::uint32_t attempt_ = 0;
    bool waiting_ = false;
    Ticket ticket_;
  };

  void restore(const Demand::Opening& opening) {
    clock_.runUntil(opening.balance.at);
    restored_.front().name = *opening.book;
    restored_.front().balances = {opening.balance};
    driver_.call([this](Engine& engine, Time now) { engine.restore(restored_, now); });
  }

  const Demand& demand_;
  const std::vector<telemetry::Arrival>& arrivals_;
  const ReplayWatcher& watcher_;
  VirtualScheduler clock_;
  Sandbox sandbox_;
  Driver driver_;
  Random random_{kDefaultSeed, "replay"};
  std::vector<BookBalances> restored_{1};
  std::vector<Client> clients_;  ///< never moved: the Engine and the clock point into it
};

}  // namespace

bool replay(const Demand& demand, const PolicyPtr& policy, const ReplayWatcher& watcher,
            const std::stop_token& stop) {
  return Replay(demand, policy, watcher).run(stop);
}

std::optional<std::string> outlastsRecord(const Limit& limit,
                                          const telemetry::ArrivalWindow& window) {
  if (limit.quota.period <= window.to - window.from) return std::nullopt;
  return fmt::format(
      "No number: {} counts over {}, and the record of arrivals covers only the last {}.",
      limit.name, formatDuration(limit.quota.period), formatDuration(window.to - window.from));
}

std::string tooLittleTraffic(std::int64_t count) {
  return fmt::format("Too little recent traffic to tell: {} of the {} requests needed.", count,
                     kFewestToReplay);
}

}  // namespace sluice::sim
