// Who may ask for what, and who they are taken to be.

#include "policy/keys.hpp"
#include "rig.hpp"

namespace sluice::test {
namespace {

const std::string kGuests = "[tenants.guests]\nanonymous = true\n";

Request requestSeen(Rig& rig, const std::string& headers, const std::string& fields = {}) {
  REQUIRE(rig.post({.fields = fields}, headers).status() == 200);
  return rig.decisions().back().request;
}

}  // namespace

TEST_CASE("a key is taken from any of three headers, and never goes upstream") {
  Rig rig;
  const std::string headers =
      GENERATE("Authorization: bearer  acme-key\r\n", "x-api-key: acme-key\r\n",
               "Api-Key: acme-key\r\n", "Authorization: Bearer none\r\nx-api-key: acme-key\r\n");
  const Request request = requestSeen(rig, headers);
  CHECK(request.tenant == "acme");
  CHECK(request.key == "web");
  const Message sent = rig.upstream.requests().at(0);
  for (const auto& [name, value] : sent.headers) CHECK_THAT(value, !hasText("acme-key"));
}

TEST_CASE("an unknown or missing key gets 401") {
  Rig rig;
  const Endpoint endpoint = EACH_ENDPOINT;
  const Message unknown = rig.post({endpoint}, "Authorization: Bearer guess\r\n");
  CHECK(unknown.status() == 401);
  CHECK_THAT(unknown.body, hasText("unknown") && !hasText("guess"));
  CHECK_THAT(rig.post({endpoint}, "").body, hasText("No API key"));
  CHECK(exchange(rig.port(), "GET", "/v1/models").status() == 401);
  CHECK(rig.upstream.requests().empty());
}

TEST_CASE("the anonymous tenant takes a placeholder, but not a revoked or Sluice-shaped key") {
  Rig rig({.tables = kGuests, .threads = GENERATE(1, 2)});
  CHECK(requestSeen(rig, "").tenant == "guests");
  CHECK(requestSeen(rig, "Authorization: Bearer sk-anything\r\n").tenant == "guests");
  CHECK(rig.post({}, "x-api-key: " + makeSecret() + "\r\n").status() == 401);

  Policy revoked = *rig.decisions().back().policy;
  revoked.tenants.at("acme").keys.clear();
  revoked.revokedKeys.insert(sha256Hex("acme-key"));
  rig.setPolicy(std::make_shared<Policy>(revoked));
  for (int loop = 0; loop < 2; ++loop) CHECK(rig.post({}).status() == 401);
}

TEST_CASE("a web page cannot spend through the anonymous tenant") {
  Rig rig({.tables = kGuests, .gateway = "origins = ['https://app.example']"});
  const auto statusWith = [&](const std::string& line) {
    return rig.post({}, line + "\r\n").status();
  };
  for (const char* foreign :
       {"Origin: https://other.example", "Origin: null", "Host: other.example",
        "Origin: https://app.example.other.example", "Host: localhost.other.example:8080",
        "Host: 127.0.0.1.other.example"}) {
    CAPTURE(foreign);
    CHECK(statusWith(foreign) == 403);
  }
  CHECK(rig.upstream.requests().empty());
  for (const char* own : {"Origin: https://app.example", "Host: LOCALHOST:8080", "Host: [::1]:80",
                          "Host: 127.0.0.1", "Host: app.example"}) {
    CAPTURE(own);
    CHECK(statusWith(own) == 200);
  }
  CHECK(rig.post({}, "Host: other.example\r\n" + kAcme).status() == 200);
}

TEST_CASE("only a listed origin may read replies, and it may read the quota headers") {
  Rig rig({.acme = "limits.rpm = { requests = '1/min' }",
           .gateway = "origins = ['https://app.example']"});
  rig.upstream.play([](Wire& wire, const Message&) {
    wire.send(replyText(200, "{}", "Access-Control-Allow-Origin: *\r\n"));
  });
  const std::string app = "Origin: https://app.example\r\n";
  const std::string other = "Origin: https://other.example\r\n";
  const auto preflight = [&](const std::string& origin) {
    return exchange(rig.port(), "OPTIONS", "/v1/chat/completions", "",
                    origin +
                        "Access-Control-Request-Method: POST\r\n"
                        "Access-Control-Request-Headers: authorization\r\n");
  };
  CHECK(preflight(app).status() == 204);
  CHECK(preflight(app).header("access-control-allow-headers") == "authorization");
  CHECK(preflight(other).status() == 403);
  CHECK_FALSE(rig.post({}, kAcme + other).has("access-control-allow-origin"));
  for (const Message& reply : {rig.post({}, kAcme + app), rig.post({}, app)}) {
    CHECK(reply.header("access-control-allow-origin") == "https://app.example");
    CHECK_THAT(reply.header("access-control-expose-headers"),
               hasText("x-ratelimit-remaining-tokens") && hasText("retry-after-ms"));
  }
}

TEST_CASE("the user is the header, else the body's, else the address") {
  Rig rig({.tables = kGuests});
  const std::string header = "X-User-Id: ann\r\n";
  const std::string field = R"("user":"bob",)";
  CHECK(requestSeen(rig, kAcme + header, field).user == "ann");
  CHECK(requestSeen(rig, kAcme, field).user == "bob");
  CHECK(requestSeen(rig, kAcme).user == "127.0.0.1");
  CHECK(requestSeen(rig, header, field).user == "127.0.0.1");

  Rig trusting({.tables = kGuests + "trust_user_id = true"});
  CHECK(requestSeen(trusting, header).user == "ann");
}

TEST_CASE("very long user ids are shortened, and stay apart") {
  Rig rig;
  const std::string start = kAcme + "X-User-Id: " + std::string(5000, 'u');
  const std::string one = requestSeen(rig, start + "1\r\n").user;
  CHECK(one.size() == 1024);
  CHECK(one != requestSeen(rig, start + "2\r\n").user);
}

TEST_CASE("X-Forwarded-For counts only as far as trusted proxies wrote it") {
  const std::string forged = kAcme + "X-Forwarded-For: 192.0.2.9\r\n";
  Rig direct;
  CHECK(requestSeen(direct, forged).address == "127.0.0.1");
  Rig elsewhere({.gateway = "trusted_proxies = ['10.0.0.0/8']"});
  CHECK(requestSeen(elsewhere, forged).address == "127.0.0.1");

  Rig proxied({.gateway = "trusted_proxies = ['127.0.0.1', '10.0.0.0/8']"});
  const auto addressAfter = [&](const std::string& list) {
    return requestSeen(proxied, forged + "X-Forwarded-For: " + list + "\r\n").address;
  };
  CHECK(addressAfter("10.1.1.1") == "192.0.2.9");
  CHECK(addressAfter("192.0.2.8, 198.51.100.7:4711 ,10.1.1.1") == "198.51.100.7");
  CHECK(addressAfter("unknown, 10.1.1.1") == "10.1.1.1");
}

TEST_CASE("a client can lower its priority and never raise it") {
  Rig rig;
  rig.post({}, kAcme + "X-Priority: interactive\r\n");
  rig.post({}, kAcme + "X-Priority: Batch\r\n");
  rig.post({.fields = R"("priority":-100,)"});
  const auto decisions = rig.decisions();
  CHECK(decisions.at(0).priority == Priority::Standard);
  CHECK(decisions.at(1).priority == Priority::Batch);
  CHECK(decisions.at(2).priority == Priority::Standard);
  CHECK_FALSE(rig.upstream.requests().at(0).has("x-priority"));
  CHECK_THAT(rig.upstream.requests().at(2).body, !hasText("priority"));
}

TEST_CASE("a server's native routes are not a way round the limits") {
  Rig rig({.gateway = "pass = ['/v1/*']"});
  for (const char* path : {"/completion", "/api/generate", "/tokenize", "/chat/completions", "/",
                           "/v1/../completion", "/v1/%2e%2e/completion", "/v1//chat/completions",
                           "/v1/chat/completions/", "/v1/Chat/Completions",
                           "/v1/chat/%63ompletions", "/v1/completions;x", "/v1/completions#x"}) {
    CAPTURE(path);
    CHECK(exchange(rig.port(), "POST", path, "{}", kAcme).status() == 404);
  }
  CHECK(exchange(rig.port(), "PUT", "/v1/completions", "{}", kAcme).status() == 405);
  CHECK(rig.upstream.requests().empty());
}

TEST_CASE("passed-on calls count as requests, and cost no tokens") {
  Rig rig({.acme = "limits.rpm = { requests = '4/min' }\nlimits.tpm = { tokens = '10/min' }",
           .gateway = "pass = ['/v1/files/*']"});
  const auto statusOf = [&](const char* method, const char* path, const char* body) {
    return exchange(rig.port(), method, path, body, kAcme + "Content-Type: text/csv\r\n").status();
  };
  CHECK(statusOf("GET", "/v1/models", "") == 200);
  CHECK(statusOf("POST", "/v1/messages/count_tokens", "{}") == 200);
  CHECK(statusOf("POST", "/v1/responses/input_tokens", "{}") == 200);
  CHECK(statusOf("PUT", "/v1/files/f1?a=b", "not,json") == 200);
  CHECK(statusOf("GET", "/v1/models", "") == 429);
  const Message sent = rig.upstream.requests().at(3);
  CHECK(sent.startLine == "PUT /v1/files/f1?a=b HTTP/1.1");
  CHECK(sent.header("content-type") == "text/csv");
  CHECK(rig.available("tpm") == 10);
}

TEST_CASE("a body that cannot be metered gets 400 naming the field, and the next one works") {
  Rig rig({.acme = "limits.rpm = { requests = '1/min' }"});
  const Endpoint endpoint = EACH_ENDPOINT;
  Wire wire(rig.port());
  const auto refusalOf = [&](const std::string& body) {
    wire.send(requestText("POST", pathOf(endpoint), body, kAcme));
    const Message reply = wire.read();
    CHECK(reply.status() == 400);
    return reply.body;
  };
  CHECK_THAT(refusalOf("{\"model\":"), hasText("JSON"));
  CHECK_THAT(refusalOf(Ask{.endpoint = endpoint, .fields = R"("model":"other",)"}.body()),
             hasText("model"));
  CHECK_THAT(refusalOf(Ask{.endpoint = endpoint, .model = std::string(2000, 'm')}.body()),
             hasText("model"));
  CHECK_THAT(refusalOf("{\"a\":" + std::string(100'000, '[') + std::string(100'000, ']') + "}"),
             hasText("deep"));
  if (endpoint != Endpoint::Embeddings) {
    CHECK_THAT(refusalOf(Ask{.endpoint = endpoint, .cap = -5}.body()), hasText("max_"));
  }
  CHECK(rig.upstream.requests().empty());
  wire.send(requestText("POST", pathOf(endpoint), Ask{endpoint}.body(), kAcme));
  CHECK(wire.read().status() == 200);
}

TEST_CASE("an oversized body is refused unread, in the endpoint's dialect") {
  Rig rig;
  Wire wire(rig.port());
  wire.send("POST /v1/messages HTTP/1.1\r\nHost: a\r\nContent-Length: 99999999999\r\n\r\n");
  const Message refusal = wire.read();
  CHECK(refusal.status() == 413);
  CHECK_THAT(refusal.body, hasText("request_too_large"));
}

TEST_CASE("a stranger's large body is refused before it is sent, and a tenant's is invited") {
  Rig rig;
  const std::string framing = GENERATE("Content-Length: 50000000", "Transfer-Encoding: chunked");
  const auto answerTo = [&](const std::string& path, const std::string& key) {
    Wire wire(rig.port());
    wire.send("POST " + path + " HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\n" + key + framing +
              "\r\n\r\n");
    const int status = wire.read().status();
    if (status != 100) wire.awaitClose();
    return status;
  };
  CHECK(answerTo("/v1/completions", "Authorization: Bearer guess\r\n") == 401);
  CHECK(answerTo("/completion", kAcme) == 404);
  CHECK(answerTo("/v1/completions", kAcme) == 100);
}

TEST_CASE("a stranger who sends a large body unasked still reads its refusal") {
  Rig rig;
  const std::string hidden = requestText("GET", "/v1/models", "", kAcme);
  const Message refusal =
      exchange(rig.port(), "POST", "/v1/completions", hidden + std::string(8 << 20, ' '));
  CHECK(refusal.status() == 401);
  CHECK(refusal.header("connection") == "close");
  CHECK(rig.upstream.requests().empty());
}

}  // namespace sluice::test
