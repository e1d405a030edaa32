// What is sent where.

#include <cstdlib>

#include <fmt/format.h>

#include "gateway/forwarding.hpp"
#include "net/http_client.hpp"
#include "rig.hpp"
#include "support/certificate.hpp"

namespace sluice::test {

TEST_CASE("the most specific pattern chooses the upstream") {
  ScriptedServer special(reporting({1, 1}));
  Rig rig({.tables = fmt::format("[upstreams.special]\nurl = '{}/openai/v1'\nmodels = ['gpt-4o*']",
                                 special.url()),
           .upstream = "models = ['gpt-*']"});
  CHECK(rig.post({.model = "gpt-4o-mini"}).status() == 200);
  CHECK(rig.post({.model = "gpt-5"}).status() == 200);
  CHECK_THAT(rig.post({.model = "other"}).body, hasText("model_not_found"));
  CHECK(exchange(rig.port(), "GET", "/v1/models", "", kAcme).status() == 200);
  CHECK(special.requests().at(0).startLine == "POST /openai/v1/chat/completions HTTP/1.1");
  CHECK(rig.upstream.requests().size() == 2);
  CHECK(rig.upstream.connections() == 1);
}

TEST_CASE("the upstream's key is sent as its dialect or the settings say") {
  setenv("SLUICE_TEST_KEY", "secret\n", 1);
  const std::string named = "api_key_env = 'SLUICE_TEST_KEY'\n";
  Rig rig({.upstream = named});
  rig.post({Endpoint::Chat});
  rig.post({Endpoint::Messages});
  exchange(rig.port(), "GET", "/v1/models", "", kAcme + "anthropic-version: 2023-06-01\r\n");
  const auto sent = rig.upstream.requests();
  CHECK(sent.at(0).header("authorization") == "Bearer secret");
  CHECK(sent.at(1).header("x-api-key") == "secret");
  CHECK(sent.at(2).header("x-api-key") == "secret");

  Rig custom({.upstream = named + "auth = 'X-Token'"});
  custom.post({}, kAcme + "X-Token: mine\r\n");
  CHECK(custom.upstream.requests().at(0).headers.count("x-token") == 1);
  CHECK(custom.upstream.requests().at(0).header("x-token") == "secret");

  unsetenv("SLUICE_TEST_KEY");
  CHECK_THROWS_WITH(Rig({.upstream = named}), hasText("SLUICE_TEST_KEY, which is not set"));
}

TEST_CASE("hop-by-hop and private headers stop at the gateway, and the rest cross it") {
  Rig rig;
  rig.upstream.play([](Wire& wire, const Message&) {
    wire.send(
        replyText(200, "{}",
                  "Connection: X-Hop\r\nX-Hop: 1\r\nKeep-Alive: timeout=5\r\nSet-Cookie: a=b\r\n"
                  "X-Sluice-Reason: forged\r\nX-Request-Id: r1\r\n"));
  });
  Wire wire(rig.port());
  wire.send(
      "POST /v1/messages?beta=true HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n" + kAcme +
      "Connection: keep-alive, X-Hop\r\nX-Hop: 1\r\nTE: trailers\r\nUpgrade: h2c\r\nCookie: c\r\n"
      "OpenAI-Organization: o\r\nX-Forwarded-For: 192.0.2.1\r\nanthropic-beta: b\r\n"
      "Content-Type: application/x-www-form-urlencoded\r\n\r\n" +
      chunkText(Ask{Endpoint::Messages}.body()) + chunkText(""));
  const Message reply = wire.read();
  const Message sent = rig.upstream.requests().at(0);
  const auto namesIn = [](const Message& message) {
    std::string names;
    for (const auto& header : message.headers) names += header.first + ' ';
    return names;
  };
  CHECK(sent.startLine == "POST /v1/messages?beta=true HTTP/1.1");
  CHECK(sent.header("content-type") == "application/json");
  CHECK(namesIn(sent) == "accept-encoding anthropic-beta content-length content-type host ");
  CHECK(namesIn(reply) == "content-length content-type x-request-id x-sluice-request-id ");
}

TEST_CASE("a wait is read as milliseconds, seconds or a date") {
  const auto waitOf = [](const char* name, const char* value) {
    net::Headers headers;
    headers.add(name, value);
    return gateway::statedWait(headers, Time(1'800'000'000s));
  };
  CHECK(waitOf("Retry-After-Ms", "250") == 250ms);
  CHECK(waitOf("Retry-After", "1.5") == 1500ms);
  CHECK(waitOf("Retry-After", "Fri, 15 Jan 2027 08:00:30 GMT") == 30s);
  for (const char* unreadable : {"-1", "soon", "nan", ""})
    CHECK_FALSE(waitOf("Retry-After", unreadable));
}

TEST_CASE("the upstream counts the input when it can, and the decision says who did") {
  Rig rig({.tables = "[models.m]\ntokenizer = 'upstream'"});
  const auto counting = [](const ScriptedServer::Script& count) {
    return [count](Wire& wire, const Message& request) {
      const bool isCount = request.startLine.find("count_tokens") != std::string::npos;
      (isCount ? count : reporting({20, 10}))(wire, request);
    };
  };
  Counted expected = Counted::AsFallback;
  SECTION("it answers") {
    rig.upstream.play(
        counting(dyingAfter(replyText(200, R"({"input_tokens":77})", "Connection: close\r\n"))));
    expected = Counted::ByUpstream;
  }
  SECTION("it has no such route") {
    rig.upstream.play(counting(dyingAfter(replyText(404, "{}", "Connection: close\r\n"))));
  }
  SECTION("it is late") {
    rig.upstream.play(counting(stallingAfter()));
  }
  REQUIRE(rig.post({Endpoint::Messages}).status() == 200);
  const Request request = rig.lastSettled().decision.request;
  CHECK(request.counted == expected);
  CHECK(request.inputTokens == (expected == Counted::ByUpstream ? 77 : 20));
}

TEST_CASE("the mock answers every endpoint, and is charged what it reports") {
  Rig rig({.upstream = "url = 'mock'"});
  const Endpoint endpoint = EACH_ENDPOINT;
  const bool isEmbedding = endpoint == Endpoint::Embeddings;
  const Message reply = rig.post({endpoint, 30, 12, GENERATE(false, true) && !isEmbedding});
  CHECK(reply.status() == 200);
  CHECK(reply.whole);
  CHECK(rig.lastSettled().settlement.charged == Usage{30, isEmbedding ? 0 : 12});
  CHECK(rig.lastSettled().settlement.basis == Basis::Reported);
  CHECK(exchange(rig.port(), "GET", "/v1/models", "", kAcme).status() == 200);
}

TEST_CASE("the mock stops work on a request whose client has left") {
  Rig rig({.upstream = "url = 'mock'", .mock = {.output = sim::Lengths::exactly(50'000)}});
  Wire wire = rig.open({.cap = 50'000, .stream = true});
  wire.readHead();
  CHECK(rig.mockJobs() == 1);
  wire.close();
  CHECK(eventually([&] { return rig.mockJobs() == 0; }));
}

TEST_CASE("TLS is served on the gateway's port, and verified towards an upstream") {
  const Certificate certificate;
  Rig inner({.tables = "[tenants.guests]\nanonymous = true",
             .gateway = fmt::format("tls_cert = '{}'\ntls_key = '{}'", certificate.file().string(),
                                    certificate.keyFile().string())});
  const std::string url = fmt::format("url = 'https://localhost:{}'\n", inner.port());
  Rig trusting({.upstream = url + fmt::format("ca_file = '{}'", certificate.file().string())});
  CHECK(trusting.post({.stream = true}).whole);
  CHECK(trusting.lastSettled().settlement.charged == Usage{20, 10});

  const Message refusal = Rig({.upstream = url}).post({});
  CHECK(refusal.status() == 502);
  CHECK_THAT(refusal.body, hasText("certificate"));
  CHECK(inner.upstream.requests().size() == 1);
}

}  // namespace sluice::test
