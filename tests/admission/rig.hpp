#pragma once

#include <deque>

#include "admission/delaying_ledger.hpp"
#include "admission/engine.hpp"
#include "base/alarm.hpp"
#include "policy/config.hpp"
#include "support/policy.hpp"

namespace sluice::test {

/// 2027-01-15T08:00:00Z
inline constexpr Time kRigStart(1'800'000'000s);

/// One request, and what it has been told.
struct Call final : Applicant {
  void onDecision(Ticket given, const Decision& made) override {
    ticket = given;
    decision = made;
    ++timesTold;
    if (then) then(*this);
  }

  bool admitted() const { return decision.verdict == Verdict::Admitted; }
  bool waiting() const { return timesTold == 0; }
  std::string limit() const {
    return decision.decisive ? decision.decisiveCheck()->limit->name : "";
  }

  Ticket ticket;
  Decision decision;
  int timesTold = 0;
  std::function<void(Call&)> then;
};

/// An Engine on virtual time, with its deadlines kept. With a `delay` its ledger answers late.
class Rig {
public:
  explicit Rig(const std::string& toml, Duration delay = 0s)
      : ledger_(delay == 0s ? std::unique_ptr<Ledger>(std::make_unique<MemoryLedger>())
                            : std::make_unique<DelayingLedger>(clock, delay)),
        engine(parsePolicy("version = 1\n" + toml), *ledger_, clock.now()) {
    ledger_->onAnswers = [this] { advance(); };
    advance();
  }

  Call& send(const Request& request, std::function<void(Call&)> then = {}) {
    Call& call = calls.emplace_back();
    call.then = std::move(then);
    call.ticket = engine.submit(request, call, now());
    rearm();
    return call;
  }

  void settle(const Call& call, const Outcome& outcome = {}) {
    engine.settle(call.ticket, outcome, now());
    rearm();
  }

  void cancel(const Call& call) {
    engine.cancel(call.ticket, now());
    rearm();
  }

  void change(const std::string& toml) {
    engine.setPolicy(parsePolicy("version = 1\n" + toml), now());
    rearm();
  }

  /// A global limit, or a tenant's.
  LimitStatus limit(std::string_view name, std::string_view tenant = "acme") {
    const EngineStatus status = engine.status(now());
    std::vector<LimitStatus> limits = status.limits;
    for (const TenantStatus& one : status.tenants) {
      if (one.tenant->name == tenant)
        limits.insert(limits.end(), one.limits.begin(), one.limits.end());
    }
    for (const LimitStatus& one : limits) {
      if (one.limit->name == name) return one;
    }
    throw std::out_of_range("no such limit");
  }

  std::int64_t left(std::string_view name, std::string_view tenant = "acme") {
    return limit(name, tenant).level.available;
  }

  Time now() const { return clock.now(); }
  void wait(Duration length) { clock.runFor(length); }

  VirtualScheduler clock{kRigStart};
  std::deque<Call> calls;

private:
  void rearm() { alarm_.ringBy(engine.nextDeadline()); }
  void advance() {
    engine.advance(now());
    rearm();
  }

  std::unique_ptr<Ledger> ledger_;
  Alarm alarm_{clock, [this] { advance(); }};

public:
  Engine engine;
};

inline Request chat(std::int64_t input = 10, std::optional<std::int64_t> maxOutput = 10,
                    std::string user = "ann", std::string tenant = "acme") {
  return {.tenant = std::move(tenant),
          .user = std::move(user),
          .address = "192.0.2.1",
          .model = "m",
          .upstream = "main",
          .inputTokens = input,
          .maxOutput = maxOutput};
}

inline Request from(std::string tenant, std::string user = "ann") {
  return chat(10, 10, std::move(user), std::move(tenant));
}

inline Outcome used(std::int64_t input, std::int64_t output) {
  return {.usage = Usage{input, output}};
}

}  // namespace sluice::test
