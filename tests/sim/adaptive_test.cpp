// The adaptive concurrency limit, in front of the mock GPU server.

#include <list>

#include <fmt/format.h>

#include "admission/rig.hpp"
#include "sim/mock_model.hpp"
#include "support/catch.hpp"

namespace sluice::test {
namespace {

constexpr std::int64_t kKnee = 120;

sim::MockSettings serverHolding(std::int64_t requests) {
  return {.batch = requests * 5 / 4, .kvTokens = requests * 1500};
}

std::string gpuPolicy(std::int64_t limit, bool adaptive) {
  return fmt::format(
      "queue.max_wait = '10h'\ntenants.acme = {{}}\n"
      "limits.gpu = {{ concurrency = {}, adaptive = {} }}",
      limit, adaptive);
}

/// More clients than any limit under test, each sending again as soon as it is answered.
class Crowd {
public:
  struct Served {
    double tokensPerSecond = 0;
    double secondsPerToken = 0;
    std::int64_t lowestLimit = INT64_MAX;
    std::int64_t highestLimit = 0;
    int turnedAway = 0;
    int answered = 0;
  };

  Crowd(std::int64_t limit, bool adaptive, const sim::MockSettings& settings, unsigned seed)
      : rig_(gpuPolicy(limit, adaptive)),
        server(rig_.clock, settings, seed),
        random_(seed, "crowd") {
    for (std::int64_t i = 0; i < limit + 10; ++i) clients_.emplace_back(*this).send();
  }

  void setCeiling(std::int64_t ceiling) { rig_.change(gpuPolicy(ceiling, true)); }

  Served run(Duration length) {
    served_ = {};
    rig_.wait(length);
    served_.secondsPerToken /= served_.tokensPerSecond;
    served_.tokensPerSecond /= toSeconds(length);
    return served_;
  }

private:
  struct Client final : sim::MockListener {
    explicit Client(Crowd& among) : crowd(among) {}

    void send() {
      job = {crowd.random_.draw(crowd.input), crowd.random_.draw(crowd.output)};
      crowd.rig_.send(chat(job.input, job.output), [this](Call& told) {
        call = &told;
        if (crowd.server.running() < crowd.refusesPast) {
          crowd.inServersQueue_.push_back(this);
          crowd.fillSlots();
        } else {
          crowd.rig_.clock.after(20ms, [this] { onEnd(sim::MockEnd::Overloaded, 0); });
        }
      });
    }

    void onTokens(std::int64_t /*tokens*/) override {}

    void onEnd(sim::MockEnd end, std::int64_t tokens) override {
      Served& served = crowd.served_;
      const std::int64_t limit = call->decision.checks.at(0).quota.size;
      served.lowestLimit = std::min(served.lowestLimit, limit);
      served.highestLimit = std::max(served.highestLimit, limit);
      if (end == sim::MockEnd::Overloaded) {
        ++served.turnedAway;
        crowd.rig_.settle(*call, {Ending::UpstreamError, 503});
      } else {
        ++served.answered;
        served.tokensPerSecond += static_cast<double>(tokens);
        served.secondsPerToken += toSeconds(crowd.rig_.now() - call->decision.decidedAt);
        crowd.rig_.settle(*call, used(job.input, tokens));
      }
      crowd.fillSlots();
      send();
    }

    Crowd& crowd;
    sim::MockJob job;
    Call* call = nullptr;
  };

  void fillSlots() {
    for (; !inServersQueue_.empty() && server.running() < slots; inServersQueue_.pop_front()) {
      server.start(inServersQueue_.front()->job, *inServersQueue_.front());
    }
  }

  Rig rig_;

public:
  sim::MockModel server;
  sim::Lengths input{.min = 50, .max = 6000, .median = 1000, .sigma = 0.5};
  sim::Lengths output{.min = 50, .max = 1000, .median = 250, .sigma = 0.55};
  std::int64_t refusesPast = INT64_MAX;
  std::int64_t slots = INT64_MAX;  ///< past these the server queues, as llama-server does

private:
  sim::Random random_;
  std::list<Client> clients_;
  std::list<Client*> inServersQueue_;
  Served served_;
};

Crowd::Served bestFixedLimit(std::int64_t knee, unsigned seed) {
  Crowd::Served best;
  for (const std::int64_t percent : {90, 95, 100, 105}) {
    Crowd crowd(knee * percent / 100, false, serverHolding(knee), seed);
    crowd.run(30s);
    const Crowd::Served served = crowd.run(200s);
    if (served.tokensPerSecond > best.tokensPerSecond) best = served;
  }
  return best;
}

TEST_CASE("under a ceiling five times too high, the adaptive limit follows the server's knee") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  Crowd crowd(5 * kKnee, true, serverHolding(kKnee), seed);
  const Crowd::Served whole = bestFixedLimit(kKnee, seed);
  const Crowd::Served half = bestFixedLimit(kKnee / 2, seed);
  for (const std::int64_t knee : {kKnee, kKnee / 2, kKnee}) {
    crowd.server.configure(serverHolding(knee));
    crowd.run(150s);
    const Crowd::Served served = crowd.run(400s);
    const Crowd::Served& best = knee == kKnee ? whole : half;
    CAPTURE(seed, knee, served.lowestLimit, served.highestLimit);
    CHECK(served.tokensPerSecond / best.tokensPerSecond >= 0.9);
    CHECK(served.secondsPerToken / best.secondsPerToken <= 1.25);
  }
}

TEST_CASE("it finds the slots of a server that queues the rest, though its speed wanders") {
  const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
  const std::int64_t whole = GENERATE(4, 16);
  Crowd adaptive(5 * whole, true, {}, seed);
  Crowd fixed(5 * whole, false, {}, seed);
  sim::Random random(seed, "speed");
  for (const std::int64_t slots : {whole, whole / 2, whole}) {
    adaptive.slots = fixed.slots = slots;
    double tokens = 0;
    double most = 0;
    double limits = 0;
    constexpr int kSpells = 100;
    for (int spell = -kSpells / 2; spell < kSpells; ++spell) {
      const sim::MockSettings speed{.tokenTime = fromSeconds(0.017 + 0.006 * random.uniform())};
      const auto run = [&](Crowd& crowd) {
        crowd.server.configure(speed);
        return crowd.run(160s / slots);
      };
      const Crowd::Served served = run(adaptive);
      const double best = run(fixed).tokensPerSecond;
      if (spell < 0) continue;
      tokens += served.tokensPerSecond;
      most += best;
      limits += static_cast<double>(served.lowestLimit + served.highestLimit) / 2;
    }
    CAPTURE(seed, slots);
    CHECK(tokens / most >= 0.9);
    CHECK(limits / kSpells <= 2.0 * static_cast<double>(slots));
  }
}

TEST_CASE("under a ceiling that is lowered past it, the adaptive limit still follows the server") {
  Crowd crowd(5 * kKnee, true, serverHolding(kKnee), GENERATE(1U, 2U, 3U));
  crowd.run(200s);
  crowd.setCeiling(kKnee * 2 / 3);
  crowd.run(100s);
  crowd.server.configure(serverHolding(kKnee / 3));
  crowd.run(300s);
  CHECK(crowd.run(200s).lowestLimit < kKnee / 2);
}

TEST_CASE("that ceiling as a fixed limit collapses the server") {
  Crowd crowd(5 * kKnee, false, serverHolding(kKnee), 1);
  CHECK(crowd.run(1000s).secondsPerToken > 10 * bestFixedLimit(kKnee, 1).secondsPerToken);
}

TEST_CASE("long prompts or long answers alone do not look like overload") {
  Crowd crowd(kKnee, true, {.batch = 2 * kKnee, .kvTokens = INT32_MAX}, GENERATE(1U, 2U));
  crowd.run(150s);
  SECTION("prompts") {
    crowd.input = {.min = 10'000, .max = 200'000, .median = 50'000, .sigma = 0.5};
  }
  SECTION("answers") {
    crowd.output = {.min = 1000, .max = 8000, .median = 2500, .sigma = 0.5};
  }
  const Crowd::Served served = crowd.run(400s);
  CHECK(served.lowestLimit >= kKnee * 9 / 10);
  CHECK(served.highestLimit == kKnee);
}

TEST_CASE("overload replies hold the adaptive limit near what the server accepts") {
  Crowd crowd(5 * kKnee, true, {}, 1);
  crowd.refusesPast = kKnee;
  crowd.run(100s);
  const Crowd::Served served = crowd.run(300s);
  CHECK(served.lowestLimit >= kKnee * 3 / 4);
  CHECK(served.turnedAway < served.answered / 20);
}

}  // namespace
}  // namespace sluice::test
