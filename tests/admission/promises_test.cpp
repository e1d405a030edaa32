// One seed draws policies, traffic, hang-ups, upstream faults and live edits, and the Engine's
// promises are checked all along. SLUICE_SEEDS sets how many seeds run.

#include <map>
#include <random>

#include <fmt/format.h>

#include "admission/explain.hpp"
#include "admission/rig.hpp"
#include "support/catch.hpp"

namespace sluice::test {
namespace {

constexpr Duration kLongestMaxWait = 5s;
constexpr std::int64_t kPlenty = 1'000'000'000;

class Dice {
public:
  explicit Dice(unsigned seed) : random_(seed) {}

  int upTo(int most) { return static_cast<int>(random_() % static_cast<unsigned>(most + 1)); }
  bool oneIn(int n) { return upTo(n - 1) == 0; }
  Duration upTo(Duration most) { return Duration(upTo(static_cast<int>(most.count()))); }
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[upTo(static_cast<int>(choices.size()) - 1)];
  }

private:
  std::mt19937 random_;
};

std::string anyLimit(Dice& dice, bool mayBeGlobal) {
  std::string text;
  const bool isHeld = dice.oneIn(3);
  const bool inTokens = dice.oneIn(2);
  const int amount = inTokens ? 300 + dice.upTo(8000) : 1 + dice.upTo(25);
  if (isHeld) {
    text = fmt::format("{} = {}", inTokens ? "tokens_in_flight" : "concurrency", amount);
  } else {
    text = fmt::format("{} = '{}/", inTokens ? dice.pick({"tokens", "output_tokens"}) : "requests",
                       amount);
    text += dice.pick({"s", "2s", "10s"}) + "', algorithm = '";
    text += dice.pick({"token-bucket", "sliding-log", "sliding-counter", "calendar"}) + "'";
  }
  if (!mayBeGlobal || dice.oneIn(3))
    text += ", per = '" + dice.pick({"tenant", "user", "ip"}) + "'";
  if (dice.oneIn(2)) text += ", on_exceed = '" + dice.pick({"queue", "queue", "refuse"}) + "'";
  if (dice.oneIn(4)) text += dice.pick({", model = 'm'", ", priority = 'batch'"});
  if (dice.oneIn(6)) text += dice.pick({", mode = 'shadow'", ", mode = 'off'"});
  return "{ " + text + " }";
}

/// The three `audit` limits are in every policy and never bind: they keep the books to be checked.
std::string anyPolicy(Dice& dice) {
  std::string toml =
      fmt::format("queue.max_wait = '{}ms'\n", 1 + dice.upTo(kLongestMaxWait - 1ms) / 1ms);
  toml += fmt::format("queue.max_depth = {}\n", 1 + dice.upTo(60));
  toml += fmt::format(
      "limits.audit-tokens = {{ tokens = '{0}/day' }}\n"
      "limits.audit-requests = {{ requests = '{0}/day' }}\n"
      "limits.audit-slots = {{ concurrency = {0} }}\n",
      kPlenty);
  for (int i = dice.upTo(3); i > 0; --i)
    toml += fmt::format("limits.g{} = {}\n", i, anyLimit(dice, true));
  for (const char* tenant : {"a", "b", "c"}) {
    if (dice.oneIn(12)) continue;
    toml += fmt::format("[tenants.{}]\nweight = {}\n", tenant, 1 + dice.upTo(4));
    toml += "priority = '" + dice.pick({"interactive", "standard", "batch"}) + "'\n";
    if (dice.oneIn(12)) toml += dice.pick({"suspended = true\n", "users.u1.blocked = true\n"});
    if (dice.oneIn(6)) toml += "boost = { factor = 2, until = '2027-01-15T08:00:09Z' }\n";
    for (int i = dice.upTo(2); i > 0; --i)
      toml += fmt::format("limits.t{} = {}\n", i, anyLimit(dice, false));
  }
  return toml;
}

/// Sees every decision, and keeps the first broken promise.
class Auditor final : public Observer {
public:
  explicit Auditor(Duration ledgerDelay) : slack_(4 * ledgerDelay) {}

  void onDecision(const Decision& decision) override {
    expect(!decided_.contains(decision.id), "a request is decided once", decision);
    expect(!headline(decision).empty() && !particulars(decision).empty(), "it can be explained",
           decision);
    if (decision.verdict == Verdict::Queued) return;
    decided_[decision.id] = decision.verdict;
    expect(decision.waited() <= kLongestMaxWait + slack_, "nothing waits past max_wait", decision);
    if (decision.verdict == Verdict::Refused) {
      ++reasons[decision.reason];
      expect((statusOf(decision.reason) == 429) == (decision.retryAfter > 0s),
             "a 429 states a wait", decision);
    }
    if (decision.verdict != Verdict::Admitted) return;
    ++running;
    for (const Check& check : decision.checks) {
      expect(check.limit->mode == Mode::Shadow || check.left >= 0, "no limit is overdrawn",
             decision);
    }
  }

  void onSettlement(const Decision& decision, const Settlement& settlement) override {
    Verdict& verdict = decided_[decision.id];
    expect(verdict == Verdict::Admitted, "only what was admitted settles, once", decision);
    verdict = Verdict::Abandoned;
    --running;
    tokens += settlement.charged.total();
    requests += settlement.ending == Ending::NotSent ? 0 : 1;
  }

  std::size_t decided() const { return decided_.size(); }

  std::string broken;
  std::int64_t running = 0;
  std::int64_t tokens = 0;
  std::int64_t requests = 0;
  std::map<Reason, int> reasons;

private:
  void expect(bool holds, std::string_view promise, const Decision& decision) {
    if (!holds && broken.empty()) broken = fmt::format("{}: request {}", promise, decision.id);
  }

  Duration slack_;
  std::map<std::uint64_t, Verdict> decided_;
};

class Storm {
public:
  explicit Storm(unsigned seed)
      : dice_(seed),
        delay_(seed % 2 == 0 ? 0ms : 1ms + dice_.upTo(20ms)),
        auditor(delay_),
        rig(anyPolicy(dice_), delay_) {
    rig.engine.addObserver(auditor);
  }

  void run() {
    for (int i = 0; i < 400; ++i) {
      rig.wait(dice_.oneIn(3) ? 0ms : dice_.upTo(100ms));
      send();
      if (dice_.oneIn(40)) rig.change(anyPolicy(dice_));
      if (dice_.oneIn(20)) checkNobodyWaitsForNothing();
    }
    rig.wait(2min);
  }

private:
  void send() {
    Request request = chat(dice_.upTo(400));
    request.maxOutput = dice_.oneIn(4) ? std::nullopt : std::optional(dice_.upTo(400));
    request.tenant = dice_.pick({"a", "a", "b", "c"});
    request.user = dice_.pick({"u1", "u1", "u2", "u3", "u4"});
    request.model = dice_.pick({"m", "n"});
    if (dice_.oneIn(5)) request.priority = Priority::Batch;
    const Call& call = rig.send(request, [this](Call& told) { react(told); });
    if (dice_.oneIn(6)) {
      rig.clock.after(dice_.upTo(dice_.oneIn(2) ? 10ms : 2s), [this, &call] { rig.cancel(call); });
    }
  }

  void react(Call& call) {
    if (!call.admitted()) {
      if (dice_.oneIn(10)) send();
    } else if (dice_.oneIn(10)) {
      rig.settle(call, anyOutcome());
    } else {
      rig.clock.after(dice_.upTo(1s), [this, &call] {
        rig.engine.progress(call.ticket, dice_.upTo(500), rig.now());
        rig.clock.after(dice_.upTo(2s), [this, &call] { rig.settle(call, anyOutcome()); });
      });
    }
  }

  Outcome anyOutcome() {
    if (dice_.oneIn(60)) {
      return {.ending = Ending::UpstreamError, .status = 429, .retryAfter = dice_.upTo(2s)};
    }
    Outcome outcome;
    if (dice_.oneIn(4)) outcome.ending = static_cast<Ending>(dice_.upTo(int{kCountOf<Ending>} - 1));
    Usage usage{.input = dice_.upTo(400)};
    usage.output = dice_.upTo(500);
    if (!dice_.oneIn(8)) (dice_.oneIn(4) ? outcome.seen : outcome.usage) = usage;
    return outcome;
  }

  /// Planning everybody again opens every gate, so it lets somebody go only if a wake-up was lost.
  /// With requests of one size, it cannot let a small one past a large one instead.
  void checkNobodyWaitsForNothing() {
    const EngineStatus status = rig.engine.status(rig.now());
    bool oneSize = true;
    const auto look = [&](const std::vector<LimitStatus>& limits) {
      for (const LimitStatus& one : limits)
        oneSize &= one.waiting == 0 || countsRequests(one.limit->unit);
    };
    look(status.limits);
    for (const TenantStatus& tenant : status.tenants) look(tenant.limits);
    if (!oneSize || delay_ > 0s) return;
    const std::size_t before = auditor.decided();
    rig.engine.setPolicy(status.policy, rig.now());
    CHECK(auditor.decided() == before);
  }

  Dice dice_;
  Duration delay_;

public:
  Auditor auditor;
  Rig rig;
};

TEST_CASE("the promises hold through hang-ups, faults and live edits, in any order") {
  const char* asked = std::getenv("SLUICE_SEEDS");
  const auto seeds = asked ? std::stoul(asked) : 40;
  std::map<Reason, int> reasons;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    CAPTURE(seed);
    Storm storm(seed);
    storm.run();
    Rig& rig = storm.rig;
    REQUIRE(storm.auditor.broken == "");
    REQUIRE(storm.auditor.decided() == rig.calls.size());
    REQUIRE(std::ranges::all_of(rig.calls, [](const Call& call) { return call.timesTold <= 1; }));

    // At rest nothing is held, and the books equal the sum of the settlements.
    REQUIRE(storm.auditor.running == 0);
    REQUIRE(rig.engine.openRequests() == 0);
    REQUIRE(kPlenty - rig.left("audit-tokens") == storm.auditor.tokens);
    REQUIRE(kPlenty - rig.left("audit-requests") == storm.auditor.requests);
    REQUIRE(rig.left("audit-slots") == kPlenty);
    for (const TenantStatus& tenant : rig.engine.status(rig.now()).tenants) {
      for (const LimitStatus& limit : tenant.limits) REQUIRE(limit.level.subjects == 0);
    }
    reasons.merge(storm.auditor.reasons);
  }
  // The seeds must reach every way of being refused that they can.
  for (const Reason reason :
       {Reason::RateLimit, Reason::Concurrency, Reason::QueueFull, Reason::WaitTooLong,
        Reason::QueueTimeout, Reason::Displaced, Reason::TooLarge, Reason::Suspended}) {
    CAPTURE(nameOf(reason));
    CHECK(reasons.contains(reason));
  }
}

}  // namespace
}  // namespace sluice::test
