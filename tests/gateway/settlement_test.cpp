// What a request costs and what its client sees, however it ends.

#include <random>

#include <fmt/format.h>

#include "rig.hpp"

namespace sluice::test {
namespace {

const std::string kBooks =
    "limits.tpm = { tokens = '1M/min' }\nlimits.rpm = { requests = '1000/min' }\n"
    "limits.slots = { concurrency = 1 }";

std::int64_t tokensSpent(Rig& rig) {
  rig.awaitOpen(0);
  CHECK(rig.available("slots") == 1);
  return 1'000'000 - rig.available("tpm");
}

std::string streamStart(Endpoint endpoint, std::int64_t tokens) {
  return std::string(kStreamHead) + chunkText(eventsOf(endpoint, {20, 0}).upTo(tokens));
}

void awaitUpstreamCancelled(Rig& rig) {
  REQUIRE(eventually([&] { return rig.upstream.openConnections() == 0; }));
}

}  // namespace

TEST_CASE("the charge is the usage that the server reported") {
  Rig rig({.acme = kBooks});
  rig.upstream.play(reporting({25, 15}));
  const Endpoint endpoint = EACH_ENDPOINT;
  const bool isEmbedding = endpoint == Endpoint::Embeddings;
  const Ask ask{.endpoint = endpoint, .stream = GENERATE(false, true) && !isEmbedding};
  CHECK(rig.post(ask, kAcme + "Accept-Encoding: gzip, br\r\n").whole);
  CHECK(rig.upstream.requests().at(0).headers.count("accept-encoding") == 1);
  CHECK(rig.upstream.requests().at(0).header("accept-encoding") == "identity");
  CHECK(tokensSpent(rig) == (isEmbedding ? 25 : 40));
  CHECK(rig.lastSettled().settlement.basis == Basis::Reported);
  CHECK(rig.lastSettled().settlement.firstToken.has_value() == ask.stream);
}

TEST_CASE("usage is asked for upstream, and shown only to a client that asked") {
  Rig rig({.acme = kBooks});
  const bool asked = GENERATE(false, true);
  const Message reply =
      rig.post({.endpoint = GENERATE(Endpoint::Chat, Endpoint::Completions),
                .stream = true,
                .fields = asked ? R"("stream_options":{"include_usage":true},)" : ""});
  CHECK_THAT(rig.upstream.requests().at(0).body, hasText(R"("include_usage":true)"));
  CHECK((reply.body.find("usage") != std::string::npos) == asked);
  CHECK(reply.body.ends_with("data: [DONE]\n\n"));
  CHECK(tokensSpent(rig) == 30);
}

TEST_CASE("a stream that comes a byte at a time, with LF or CRLF, gives the same usage") {
  Rig rig({.acme = kBooks});
  const Endpoint endpoint = EACH_STREAMING_ENDPOINT;
  const std::string lineEnd = GENERATE("\n", "\r\n");
  const Events events = eventsOf(endpoint, {25, 15});
  std::string text;
  for (const char c : events.upTo(1) + events.closing)
    text += c == '\n' ? lineEnd : std::string(1, c);
  rig.upstream.play([text](Wire& wire, const Message&) {
    wire.send(kStreamHead);
    for (const char& byte : text) {
      wire.send(chunkText({&byte, 1}));
      std::this_thread::sleep_for(100us);
    }
    wire.send(chunkText(""));
  });
  const Message reply =
      rig.post({endpoint, 20, 40, true, R"("stream_options":{"include_usage":true},)"});
  CHECK(reply.whole);
  CHECK(reply.body == text);
  CHECK(tokensSpent(rig) == 40);
}

TEST_CASE("a client that leaves while queued frees its place and pays nothing") {
  Rig rig({.acme = kBooks, .threads = GENERATE(1, 2)});
  rig.upstream.play(stallingAfter());
  const Wire running = rig.open({});
  rig.awaitOpen(1);
  Wire queued = rig.open({EACH_ENDPOINT});
  rig.awaitOpen(2);
  queued.close();
  rig.awaitOpen(1);
  CHECK(rig.available("tpm") == 1'000'000 - 60);
  CHECK(rig.available("rpm") == 999);
}

TEST_CASE("a client that leaves before the first byte frees its slot and cancels the upstream") {
  Rig rig({.acme = kBooks});
  rig.upstream.play(stallingAfter());
  const Endpoint endpoint = EACH_ENDPOINT;
  const Ask ask{.endpoint = endpoint,
                .stream = GENERATE(false, true) && endpoint != Endpoint::Embeddings};
  Wire wire = rig.open(ask);
  REQUIRE(eventually([&] { return rig.upstream.requests().size() == 1; }));
  wire.close();
  awaitUpstreamCancelled(rig);
  CHECK(tokensSpent(rig) == (ask.stream ? ask.input : ask.reserves()));
  CHECK(rig.lastSettled().settlement.ending == Ending::Abandoned);
}

TEST_CASE("a client that hangs up before the usage chunk pays its input and the output seen") {
  Rig rig({.acme = kBooks});
  const Endpoint endpoint = EACH_STREAMING_ENDPOINT;
  rig.upstream.play(stallingAfter(streamStart(endpoint, 7)));
  Wire wire = rig.open({.endpoint = endpoint, .stream = true});
  wire.readHead();
  CHECK(wire.readChunk() == eventsOf(endpoint, {20, 0}).upTo(7));
  wire.close();
  awaitUpstreamCancelled(rig);
  CHECK(tokensSpent(rig) == 27);
}

TEST_CASE("a stream is complete at its last event, whoever hangs up then") {
  Rig rig({.acme = kBooks});
  const Endpoint endpoint = EACH_STREAMING_ENDPOINT;
  const std::string all =
      streamStart(endpoint, 3) + chunkText(eventsOf(endpoint, {25, 15}).closing);
  const bool serverHangsUp = GENERATE(false, true);
  rig.upstream.play(serverHangsUp ? dyingAfter(all) : stallingAfter(all));
  Wire wire = rig.open({.endpoint = endpoint, .stream = true});
  CHECK((serverHangsUp ? wire.read().whole : wire.readHead().status() == 200));
  CHECK(tokensSpent(rig) == 40);
  CHECK(rig.lastSettled().settlement.ending == Ending::Completed);
}

TEST_CASE("output past the reservation is charged as it streams") {
  Rig rig({.acme = kBooks});
  const Endpoint endpoint = EACH_STREAMING_ENDPOINT;
  rig.upstream.play(stallingAfter(streamStart(endpoint, 100)));
  const Wire wire = rig.open({.endpoint = endpoint, .cap = 10, .stream = true});
  CHECK(eventually([&] { return rig.available("tpm") == 1'000'000 - 120; }));
}

TEST_CASE("a slow reader holds the upstream back, and misses nothing") {
  constexpr std::size_t kBytes = 24 << 20;  // far more than the sockets' buffers hold
  const Endpoint endpoint = EACH_STREAMING_ENDPOINT;
  const Events events = eventsOf(endpoint, {25, 15});
  const std::string padded = ": " + std::string(60'000, 'p') + "\n" + events.token;
  std::atomic<std::size_t> sent = 0;
  Rig rig({.acme = kBooks});
  rig.upstream.play([&](Wire& wire, const Message&) {
    wire.send(streamStart(endpoint, 1));
    while (sent < kBytes && wire.send(chunkText(padded))) sent += padded.size();
    wire.send(chunkText(events.closing) + chunkText(""));
  });
  Wire wire = rig.open({.endpoint = endpoint, .stream = true});
  Message reply = wire.readHead();
  for (std::size_t before = 1; sent != before; std::this_thread::sleep_for(100ms)) before = sent;
  CHECK(sent < kBytes);
  wire.readBody(reply);
  CHECK(reply.whole);
  CHECK(reply.body.size() > sent);
  CHECK(tokensSpent(rig) == 40);
}

TEST_CASE("a client that stops reading loses its slot") {
  Rig rig({.acme = kBooks, .gateway = "send_timeout = '100ms'"});
  rig.upstream.play([](Wire& wire, const Message&) {
    wire.send(kStreamHead);
    while (wire.send(chunkText(": " + std::string(60'000, 'p') + "\n\n"))) continue;
  });
  Wire wire = rig.open({.stream = true});
  wire.readHead();
  CHECK(rig.lastSettled().settlement.ending == Ending::Abandoned);
}

TEST_CASE("an upstream's 429 is passed on with its wait, and holds the next request back") {
  Rig rig({.acme = kBooks});
  const std::string wait = GENERATE("retry-after: 30", "retry-after-ms: 30000");
  rig.upstream.play(
      [wait](Wire& wire, const Message&) { wire.send(replyText(429, "{}", wait + "\r\n")); });
  const Ask ask{EACH_ENDPOINT};
  const Message reply = rig.post(ask);
  CHECK(reply.status() == 429);
  CHECK_THAT(wait, hasText(": " + reply.header(wait.substr(0, wait.find(':')))) && hasText("30"));
  CHECK(reply.has(wait.substr(0, wait.find(':'))));
  CHECK_FALSE(reply.has("x-sluice-reason"));
  CHECK(tokensSpent(rig) == 0);
  CHECK(rig.available("rpm") == 999);

  Wire next = rig.open(ask);
  REQUIRE(eventually([&] {
    rig.pass(500ms);
    return next.stirs(0s);
  }));
  CHECK(next.read().has("x-sluice-reason"));
  CHECK(rig.upstream.requests().size() == 1);
}

TEST_CASE("a dead upstream gets 502 and costs nothing") {
  Rig rig({.acme = kBooks, .upstream = fmt::format("url = 'http://127.0.0.1:{}'", unusedPort())});
  const Message reply = rig.post({EACH_ENDPOINT});
  CHECK(reply.status() == 502);
  CHECK(reply.header("x-sluice-reason") == "upstream_error");
  CHECK_THAT(reply.body, hasText("main could not be reached: Connection refused"));
  CHECK(tokensSpent(rig) == 0);
  CHECK(rig.available("rpm") == 1000);
}

TEST_CASE("a plain reply that breaks gets 502 and keeps its reservation") {
  Rig rig({.acme = kBooks});
  const Ask ask{EACH_ENDPOINT};
  const std::string whole = replyText(200, plainReply(ask.endpoint, {1, 1}));
  rig.upstream.play(dyingAfter(whole.substr(0, GENERATE(0U, 20U, 80U))));
  CHECK(rig.post(ask).status() == 502);
  CHECK(rig.upstream.requests().size() == 1);
  CHECK(tokensSpent(rig) == ask.reserves());
  rig.upstream.play(reporting({20, 10}));
  CHECK(rig.post(ask).status() == 200);
}

TEST_CASE("a stream that breaks ends in an error event, and never cleanly") {
  Rig rig({.acme = kBooks, .upstream = "idle_timeout = '500ms'"});
  const Endpoint endpoint = EACH_STREAMING_ENDPOINT;
  const std::string start = streamStart(endpoint, 7);
  SECTION("within an event") {
    rig.upstream.play(dyingAfter(start + chunkText("data: {\"cho")));
  }
  SECTION("with a proper last chunk") {
    rig.upstream.play(dyingAfter(start + chunkText("")));
  }
  SECTION("by silence") {
    rig.upstream.play(stallingAfter(start));
  }
  const Message reply = rig.post({.endpoint = endpoint, .stream = true});
  const std::string events = eventsOf(endpoint, {20, 0}).upTo(7);
  CHECK_FALSE(reply.whole);
  REQUIRE(reply.body.starts_with(events));
  CHECK_THAT(reply.body.substr(events.size()), hasText("error") && !hasText("{\"cho"));
  CHECK(tokensSpent(rig) == 27);
}

TEST_CASE("a silent upstream gets 504") {
  Rig rig({.acme = kBooks, .upstream = "idle_timeout = '50ms'"});
  rig.upstream.play(stallingAfter());
  const Ask ask{EACH_ENDPOINT};
  const Message reply = rig.post(ask);
  CHECK(reply.status() == 504);
  CHECK(reply.header("x-sluice-reason") == "upstream_timeout");
  CHECK(tokensSpent(rig) == ask.reserves());
}

TEST_CASE("an event past the size limit ends its stream") {
  Rig rig({.acme = kBooks});
  rig.upstream.play([](Wire& wire, const Message&) {
    wire.send(streamStart(Endpoint::Chat, 1));
    while (wire.send(chunkText(std::string(1 << 20, 'x')))) continue;
  });
  const Message reply = rig.post({.stream = true});
  CHECK_FALSE(reply.whole);
  CHECK_THAT(reply.body, hasText("too large an event"));
}

TEST_CASE("a very large plain reply is passed on whole, and its usage is still read") {
  Rig rig({.acme = kBooks});
  const std::string body = R"({"data":")" + std::string(GENERATE(300'000U, 20'000'000U), 'v') +
                           "\"," + plainReply(Endpoint::Embeddings, {33, 0}).substr(1);
  rig.upstream.play(dyingAfter(replyText(200, body)));
  const Message reply = rig.post({Endpoint::Embeddings});
  CHECK((reply.whole && reply.body == body));
  CHECK(tokensSpent(rig) == 33);
}

TEST_CASE("after any mix of endings nothing is held, and the books equal the settlements") {
  const unsigned seed = GENERATE(1U, 2U);
  Rig rig({.acme = "limits.tpm = { tokens = '1M/min' }\nlimits.slots = { concurrency = 3 }\n"
                   "limits.held = { tokens_in_flight = 500 }",
           .upstream = "idle_timeout = '100ms'",
           .threads = static_cast<int>(seed)});
  const std::vector<ScriptedServer::Script> fates = {
      reporting({25, 15}),
      reporting({5, 90}),
      dyingAfter(""),
      stallingAfter(),
      dyingAfter(replyText(500, "{}", "Connection: close\r\n")),
      dyingAfter(streamStart(Endpoint::Chat, 5))};
  rig.upstream.play([fates](Wire& wire, const Message& request) {
    fates[std::stoul(request.header("x-fate"))](wire, request);
  });
  std::vector<std::jthread> clients;
  for (unsigned client = 0; client < 6; ++client) {
    clients.emplace_back([&, client] {
      std::mt19937 random(seed * 100 + client);
      for (int i = 0; i < 25; ++i) {
        const auto endpoint = static_cast<Endpoint>(random() % 5);
        const bool stream = random() % 2 == 0 && endpoint != Endpoint::Embeddings;
        Wire wire = rig.open({.endpoint = endpoint, .stream = stream},
                             fmt::format("{}X-Fate: {}\r\n", kAcme, random() % fates.size()));
        if (random() % 3 == 0) {
          wire.stirs(std::chrono::milliseconds(random() % 4));
        } else {
          wire.read();
        }
      }
    });
  }
  clients.clear();
  REQUIRE(eventually([&] { return rig.decisions().size() == 150; }));
  std::int64_t charged = 0;
  for (const Record& record : rig.settled()) charged += record.settlement.charged.total();
  CHECK(charged > 0);
  CHECK(rig.available("tpm") == 1'000'000 - charged);
  CHECK(rig.available("slots") == 3);
  CHECK(rig.available("held") == 500);
}

}  // namespace sluice::test
