#include "sim/mock_model.hpp"

#include <deque>

#include "support/catch.hpp"

namespace sluice::sim {
namespace {

struct MockClient final : MockListener {
  explicit MockClient(const Scheduler& scheduler) : clock(scheduler) {}

  void onTokens(std::int64_t tokens) override {
    if (seen.empty()) firstToken = clock.now().time_since_epoch();
    seen.push_back(tokens);
  }
  void onEnd(MockEnd how, std::int64_t) override {
    end = how;
    took = clock.now().time_since_epoch();
  }

  const Scheduler& clock;
  std::vector<std::int64_t> seen;
  std::optional<MockEnd> end;
  Duration firstToken{};
  Duration took{};
};

struct MockRig {
  explicit MockRig(const MockSettings& settings = {}) : model(clock, settings) {}

  MockClient& start(const MockJob& job) {
    last = model.start(job, clients.emplace_back(clock));
    return clients.back();
  }

  VirtualScheduler clock{Time{}};
  MockModel model;
  std::deque<MockClient> clients;
  MockModel::Handle last;
};

/// Of one request among `count` like it.
double secondsInBatchOf(int count, const MockJob& job) {
  MockRig rig;
  for (int i = 0; i < count; ++i) rig.start(job);
  rig.clock.runFor(24h);
  return toSeconds(rig.clients.front().took);
}

TEST_CASE("the first token takes longer for a longer prompt") {
  MockRig rig;
  const auto& brief = rig.start({.input = 100, .output = 10});
  const auto& lengthy = rig.start({.input = 25'600, .output = 10});
  rig.clock.runFor(1min);
  CHECK(toSeconds(brief.firstToken) == Approx(0.02).epsilon(0.01));
  CHECK(toSeconds(lengthy.firstToken) == Approx(2.02).epsilon(0.01));
}

TEST_CASE("streams slow as the batch grows, and collapse once the cache is overfilled") {
  const MockJob job{.input = 250, .output = 250};
  CHECK(secondsInBatchOf(1, job) == Approx(5).epsilon(0.01));
  CHECK(secondsInBatchOf(1500, job) == Approx(10).epsilon(0.01));
  const double full = secondsInBatchOf(4800, job);
  const double overfilled = secondsInBatchOf(9600, job);
  CHECK(9600 / overfilled < 0.25 * 4800 / full);
}

TEST_CASE("a stream is told of every token, and a plain reply of the first and last") {
  MockRig rig;
  const auto& stream = rig.start({.input = 10, .output = 4, .stride = 1});
  const auto& plain = rig.start({.input = 10, .output = 4});
  const auto& embedding = rig.start({.input = 10});
  rig.clock.runFor(1s);
  CHECK(stream.seen == std::vector<std::int64_t>{1, 2, 3, 4});
  CHECK(plain.seen == std::vector<std::int64_t>{1, 4});
  CHECK(embedding.seen.empty());
  CHECK(embedding.end == MockEnd::Completed);
}

TEST_CASE("a cancelled job frees its share and hears no more") {
  MockRig rig;
  const auto& client = rig.start({.input = 10, .output = 100});
  rig.clock.runFor(210ms);
  CHECK(rig.model.cancel(rig.last) == 10);
  CHECK(rig.model.cancel(rig.last) == 0);
  CHECK(rig.model.running() == 0);
  CHECK(rig.model.kvLoad() == 0);
  rig.clock.runFor(1min);
  CHECK_FALSE(client.end);
}

TEST_CASE("a running job follows a change of speed") {
  MockRig rig;
  const auto& client = rig.start({.input = 10, .output = 100});
  rig.clock.runFor(1s);
  rig.model.configure({.tokenTime = 60ms});
  rig.clock.runFor(1min);
  CHECK(toSeconds(client.took) == Approx(4).epsilon(0.01));
}

TEST_CASE("an instant mock answers with no time passing, but never inside the call") {
  MockRig rig(MockSettings::instant(20));
  CHECK(rig.model.drawOutput(400) == 20);
  CHECK(rig.model.drawOutput(5) == 5);
  const auto& client = rig.start({.input = 100'000, .output = 20, .stride = 1});
  CHECK(client.seen.empty());
  rig.clock.runFor(0s);
  CHECK(client.seen == std::vector<std::int64_t>{20});
  CHECK(client.end == MockEnd::Completed);
}

TEST_CASE("errors come before any token, and a cut half way through") {
  const auto [settings, end, tokens] = GENERATE(table<MockSettings, MockEnd, std::size_t>({
      {MockSettings{.errorRate = 1}, MockEnd::Error, 0},
      {MockSettings{.overloadRate = 1}, MockEnd::Overloaded, 0},
      {MockSettings{.cutRate = 1}, MockEnd::Cut, 5},
  }));
  MockRig rig(settings);
  const auto& client = rig.start({.input = 10, .output = 10, .stride = 1});
  rig.clock.runFor(1s);
  CHECK(client.end == end);
  CHECK(client.seen.size() == tokens);
  CHECK(rig.model.running() == 0);
}

}  // namespace
}  // namespace sluice::sim
