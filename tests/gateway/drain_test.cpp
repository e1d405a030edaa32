#include "rig.hpp"

namespace sluice::test {

TEST_CASE("a drain refuses what waits and what comes, and lets a running stream finish") {
  std::promise<void> goOn;
  Rig rig({.acme = "limits.slots = { concurrency = 1 }", .threads = GENERATE(1, 2)});
  const Events events = eventsOf(Endpoint::Chat, {20, 10});
  rig.upstream.play([events, go = goOn.get_future().share()](Wire& wire, const Message&) {
    wire.send(std::string(kStreamHead) + chunkText(events.token));
    go.wait_for(kPatience);
    wire.send(chunkText(events.closing) + chunkText(""));
  });
  Wire running = rig.open({.stream = true});
  Message stream = running.readHead();
  Wire queued = rig.open({});
  rig.awaitOpen(2);

  const auto drained = rig.drain();
  for (const Message& refusal : {queued.read(), rig.post({})}) {
    CHECK(refusal.status() == 503);
    CHECK(refusal.header("x-sluice-reason") == "shutting_down");
    CHECK(refusal.has("retry-after"));
  }
  CHECK(rig.post({}).header("connection") == "close");
  CHECK(drained.wait_for(50ms) == std::future_status::timeout);

  goOn.set_value();
  running.readBody(stream);
  CHECK(stream.whole);
  REQUIRE(drained.wait_for(kPatience) == std::future_status::ready);
  CHECK(rig.lastSettled().settlement.charged == Usage{20, 10});
}

TEST_CASE("a stream that outlasts the gateway is cut with an error, and charged what it had") {
  Rig rig({.gateway = "drain_timeout = '50ms'", .threads = 2});
  rig.upstream.play(
      stallingAfter(std::string(kStreamHead) + chunkText(eventsOf(Endpoint::Chat, {}).upTo(3))));
  std::array wires = {rig.open({.stream = true}), rig.open({.stream = true})};
  std::array replies = {wires[0].readHead(), wires[1].readHead()};
  if (GENERATE(true, false)) REQUIRE(rig.drain().wait_for(kPatience) == std::future_status::ready);
  const std::vector<Record> records = rig.stop();
  for (std::size_t i = 0; i < 2; ++i) {
    wires[i].readBody(replies[i]);
    CHECK_FALSE(replies[i].whole);
    CHECK_THAT(replies[i].body, hasText("shut down"));
    CHECK(records.at(i).settlement.charged == Usage{20, 3});
  }
}

}  // namespace sluice::test
