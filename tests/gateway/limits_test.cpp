// Limits, as a client meets them.

#include "rig.hpp"

namespace sluice::test {
namespace {

std::string asUser(const std::string& user) {
  return kAcme + "X-User-Id: " + user + "\r\n";
}

/// Sends them together to an upstream that never answers, and counts the 429s.
std::size_t refusedOf(Rig& rig, std::size_t requests, const Ask& ask) {
  rig.upstream.play(stallingAfter());
  std::vector<Wire> wires;
  wires.reserve(requests);
  for (std::size_t i = 0; i < requests; ++i) wires.push_back(rig.open(ask));
  const auto answered = [&] {
    return static_cast<std::size_t>(
        std::ranges::count_if(wires, [](Wire& w) { return w.stirs(0s); }));
  };
  REQUIRE(eventually([&] { return answered() + rig.upstream.requests().size() == requests; }));
  return static_cast<std::size_t>(std::ranges::count_if(
      wires, [](Wire& wire) { return wire.stirs(0s) && wire.read().status() == 429; }));
}

const std::string kTwentyThousand = "limits.tpm = { per = 'user', tokens = '20k/min' }";

}  // namespace

TEST_CASE("the eleventh request is refused for three seconds") {
  Rig rig({.acme = kTwentyThousand});
  rig.upstream.play(reporting({1500, 400}));
  const Ask ask{.input = 1500, .cap = 400};
  for (int i = 1; i <= 10; ++i) {
    const Message reply = rig.post(ask);
    REQUIRE(reply.status() == 200);
    CHECK(reply.header("x-ratelimit-limit-tokens") == "20000");
    CHECK(reply.header("x-ratelimit-remaining-tokens") == std::to_string(20'000 - 1900 * i));
  }
  const Message refusal = rig.post(ask);
  CHECK(refusal.status() == 429);
  CHECK(refusal.header("retry-after") == "3");
  CHECK(refusal.header("retry-after-ms") == "2700");
  CHECK(refusal.header("x-sluice-reason") == "rate_limit");
  CHECK(refusal.header("x-sluice-limit") == "tpm");
  CHECK(refusal.header("x-sluice-request-id").starts_with("req_"));
  CHECK_FALSE(refusal.has("x-should-retry"));
  CHECK_THAT(refusal.body, hasText("rate_limit_exceeded") && hasText("1,900"));

  rig.pass(2699ms);
  CHECK(rig.post(ask).status() == 429);
  rig.pass(1ms);
  CHECK(rig.post(ask).status() == 200);
}

TEST_CASE("of sixty requests at once exactly ten reach the upstream, on any number of loops") {
  Rig rig({.acme = kTwentyThousand, .threads = GENERATE(1, 3)});
  CHECK(refusedOf(rig, 60, {.input = 1500, .cap = 400}) == 50);
  CHECK(rig.upstream.requests().size() == 10);
}

TEST_CASE("a reply that used 20 of its 400 gives 380 back before the client has it") {
  Rig rig({.acme = kTwentyThousand, .threads = GENERATE(1, 3)});
  rig.upstream.play(reporting({1500, 20}));
  const Ask ask{EACH_STREAMING_ENDPOINT, 1500, 400, GENERATE(false, true)};
  for (int i = 0; i < 4; ++i) {
    CHECK(rig.post(ask).header("x-ratelimit-remaining-tokens") ==
          std::to_string(18'100 - 1520 * i));
  }
}

TEST_CASE("a refusal names its tier and costs nothing at any") {
  Rig rig({.acme = "limits.user = { per = 'user', requests = '2/s', burst = 5 }",
           .tables = "[limits]\nall = { requests = '10/s', burst = 20 }\n"
                     "chat = { requests = '1/s', burst = 3, endpoint = '/v1/chat/completions' }"});
  const auto passed = [&](const Ask& ask, const std::string& user, const std::string& limit) {
    int count = 0;
    for (int i = 0; i < 8; ++i) {
      const Message reply = rig.post(ask, asUser(user));
      count += reply.status() == 200 ? 1 : 0;
      if (reply.status() != 200) CHECK(reply.header("x-sluice-limit") == limit);
    }
    return count;
  };
  CHECK(passed({Endpoint::Chat}, "a", "chat") == 3);
  CHECK(passed({Endpoint::Completions}, "a", "user") == 2);
  CHECK(passed({Endpoint::Completions}, "b", "user") == 5);
  CHECK(passed({Endpoint::Completions}, "c", "user") == 5);
  CHECK(passed({Endpoint::Completions}, "d", "user") == 5);
  CHECK(passed({Endpoint::Completions}, "e", "all") == 0);
}

TEST_CASE("of five parallel requests for 60 of 100 tokens one passes") {
  Rig rig({.acme = "limits.tpm = { tokens = '100/min' }"});
  const Endpoint endpoint = EACH_ENDPOINT;
  CHECK(refusedOf(rig, 5, {endpoint, endpoint == Endpoint::Embeddings ? 60 : 20}) == 4);
}

TEST_CASE("the larger of two caps is reserved") {
  Rig rig;
  rig.post({.cap = 1, .fields = R"("max_completion_tokens":10000,)"});
  CHECK(rig.lastSettled().decision.reserved.output == 10'000);
}

TEST_CASE("a request with no cap passes a small limit, and goes on unaltered") {
  Rig rig({.acme = "limits.tpm = { tokens = '100/min' }"});
  const Ask ask{.endpoint = EACH_STREAMING_ENDPOINT, .cap = std::nullopt};
  CHECK(rig.post(ask).status() == 200);
  CHECK(rig.upstream.requests().at(0).body == ask.body());
}

TEST_CASE("a 2 MB data URL is priced as an image") {
  Rig rig({.acme = kTwentyThousand});
  const std::string data(2 << 20, 'Q');
  const auto [endpoint, body] = GENERATE_REF(table<Endpoint, std::string>(
      {{Endpoint::Chat, R"({"messages":[{"role":"user","content":[{"type":"image_url",)"
                        R"("image_url":{"url":"data:image/png;base64,)" +
                            data + R"("}}]}]})"},
       {Endpoint::Responses, R"({"input":[{"role":"user","content":[{"type":"input_image",)"
                             R"("image_url":"data:image/png;base64,)" +
                                 data + R"("}]}]})"},
       {Endpoint::Messages,
        R"({"max_tokens":9,"messages":[{"role":"user","content":[{"type":"image",)"
        R"("source":{"type":"base64","data":")" +
            data + R"("}}]}]})"}}));
  CHECK(exchange(rig.port(), "POST", pathOf(endpoint), body, kAcme).status() == 200);
  CHECK(rig.lastSettled().decision.request.inputTokens < 5000);
  CHECK((rig.upstream.requests().at(0).body == body));
}

TEST_CASE("a megabyte of one character is counted and refused") {
  Rig rig({.acme = "limits.tpm = { tokens = '1000/min' }"});
  const std::string character = GENERATE("a", " ", "字");
  std::string text;
  while (text.size() < 1'000'000) text += character;
  const std::string body = R"({"prompt":")" + text + R"("})";
  CHECK(exchange(rig.port(), "POST", "/v1/completions", body, kAcme).status() == 413);
}

TEST_CASE("a request one token over the burst gets 413 at once") {
  const Ask ask{EACH_ENDPOINT};
  Rig rig({.tables = "[limits]\ntpm = { tokens = '1M/min', on_exceed = 'queue', burst = " +
                     std::to_string(ask.reserves() - 1) + " }"});
  const Message refusal = rig.post(ask);
  CHECK(refusal.status() == 413);
  CHECK(refusal.header("x-sluice-reason") == "too_large");
  CHECK_FALSE(refusal.has("retry-after"));
  CHECK(rig.upstream.requests().empty());
  CHECK(rig.post({ask.endpoint, ask.input - 1}).status() == 200);
}

TEST_CASE("a user who is refused or blocked does not use up the tenant's quota") {
  Rig rig({.acme = "limits.all = { requests = '10/min' }\n"
                   "limits.each = { per = 'user', requests = '1/min' }\n"
                   "users.mallory.blocked = true"});
  const Ask ask{EACH_ENDPOINT};
  CHECK(rig.post(ask, asUser("eager")).status() == 200);
  for (int i = 0; i < 20; ++i) {
    REQUIRE(rig.post(ask, asUser("eager")).status() == 429);
    REQUIRE(rig.post(ask, asUser("mallory")).status() == 403);
  }
  CHECK(rig.post(ask, asUser("other")).status() == 200);
  CHECK(rig.available("all") == 8);
}

TEST_CASE("even load at 80% of a request and a token limit is never refused") {
  Rig rig({.acme = "limits.rpm = { requests = '10/min' }\nlimits.tpm = { tokens = '600/min' }"});
  const Endpoint endpoint = EACH_ENDPOINT;
  const Ask ask{endpoint, endpoint == Endpoint::Embeddings ? 60 : 20};
  rig.upstream.play(reporting({ask.input, 40}));
  for (int i = 0; i < 80; ++i) {
    REQUIRE(rig.post(ask).status() == 200);
    rig.pass(7500ms);
  }
}

TEST_CASE("quota headers tell of the enforced limit with least left, in place of the upstream's") {
  Rig rig({.acme =
               "limits.wide = { requests = '100/min' }\nlimits.narrow = { requests = '30/min' }\n"
               "limits.trial = { requests = '2/min', mode = 'shadow' }"});
  rig.upstream.play([](Wire& wire, const Message&) {
    wire.send(
        replyText(200, "{}", "X-RateLimit-Limit-Requests: 9\r\nX-RateLimit-Limit-Tokens: 9\r\n"));
  });
  const Endpoint endpoint = EACH_ENDPOINT;
  const Message reply = rig.post({endpoint});
  CHECK(reply.headers.count("x-ratelimit-limit-requests") == 1);
  CHECK(reply.header("x-ratelimit-limit-requests") == "30");
  CHECK(reply.header("x-ratelimit-remaining-requests") == "29");
  CHECK(reply.header("ratelimit-policy") == R"("narrow";q=30;w=60)");
  CHECK_FALSE(reply.has("x-ratelimit-limit-tokens"));
  CHECK(reply.has("anthropic-ratelimit-requests-reset") == (endpoint == Endpoint::Messages));
}

TEST_CASE("a refusal is in its dialect, and a long wait tells SDKs not to retry") {
  Rig rig({.acme = "limits.hourly = { requests = '1/hour' }"});
  const Endpoint endpoint = EACH_ENDPOINT;
  rig.post({endpoint});
  const Message refusal = rig.post({endpoint});
  CHECK(refusal.header("retry-after") == "3600");
  CHECK(refusal.header("x-should-retry") == "false");
  CHECK_THAT(refusal.body,
             hasText(endpoint == Endpoint::Messages ? "rate_limit_error" : "rate_limit_exceeded"));
}

TEST_CASE("a queued request hears nothing until its turn, or its time is up") {
  Rig rig({.acme = "limits.slots = { concurrency = 1 }",
           .tables = "[queue]\nretry_after = '15s'",
           .threads = GENERATE(1, 2)});
  rig.upstream.play(stallingAfter());
  Wire running = rig.open({});
  REQUIRE(eventually([&] { return rig.upstream.requests().size() == 1; }));
  rig.upstream.play(reporting({20, 10}));
  Wire queued = rig.open({.stream = true});
  rig.awaitOpen(2);
  CHECK_FALSE(queued.stirs(20ms));
  SECTION("its turn") {
    running.close();
    CHECK(queued.read().status() == 200);
  }
  SECTION("its time") {
    rig.pass(8s);
    const Message refusal = queued.read();
    CHECK(refusal.header("x-sluice-reason") == "queue_timeout");
    CHECK(refusal.header("retry-after") == "15");
  }
}

}  // namespace sluice::test
