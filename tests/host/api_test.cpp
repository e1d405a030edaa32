#include <csignal>
#include <set>

#include <fmt/format.h>

#include "base/file.hpp"
#include "host/fixtures.hpp"
#include "support/certificate.hpp"

namespace sluice::test {

namespace {

/// A console's end of /v1/events.
class Subscriber {
public:
  explicit Subscriber(const Daemon& daemon) : wire_(daemon.adminPort()) {
    wire_.send(requestText("GET", admin::kEventsPath, "", bearer("viewer-secret")));
    head = wire_.readHead();
  }

  telemetry::Snapshot next() {
    while (text_.find("\n\n") == std::string::npos) text_ += wire_.readChunk().value();
    const auto start = text_.find("data: ") + 6;
    const auto end = text_.find("\n\n");
    auto snapshot = admin::readSnapshot(text_.substr(start, end - start));
    text_.erase(0, end + 2);
    return snapshot;
  }

  Message head;

private:
  Wire wire_;
  std::string text_;
};

std::string everythingUnder(const std::filesystem::path& folder) {
  std::string bytes;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) bytes += readFile(entry.path());
  }
  return bytes;
}

}  // namespace

TEST_CASE("every call but the probes needs a token, and a viewer's only reads") {
  const Daemon daemon(kOpenGateway);
  const auto status = [&](const char* method, const char* path, const std::string& headers) {
    return exchange(daemon.adminPort(), method, path, "{}", headers).status();
  };
  CHECK(status("GET", "/healthz", "") == 200);
  CHECK(status("GET", "/readyz", "") == 200);
  for (const char* path : {"/v1/status", "/v1/policy", "/v1/decisions", "/v1/revisions",
                           "/v1/usage", "/v1/series", "/v1/tenants/acme", "/metrics"}) {
    CAPTURE(path);
    CHECK(status("GET", path, "") == 401);
    CHECK(status("GET", path, bearer("admin-secre")) == 401);
    CHECK(status("GET", path, bearer("viewer-secret")) == 200);
  }
  CHECK(status("GET", "/v1/events", "") == 401);
  for (const auto& [method, path] : {std::pair("PUT", "/v1/policy"),
                                     {"PATCH", "/v1/policy"},
                                     {"POST", "/v1/undo"},
                                     {"POST", "/v1/tenants/acme/keys/k"},
                                     {"DELETE", "/v1/tenants/acme/keys/k"}}) {
    CAPTURE(method, path);
    CHECK(status(method, path, bearer("viewer-secret")) == 403);
  }
  CHECK(daemon.ask(calls::policy()).revision == 1);
  CHECK(daemon.admin("GET", "/v1/status").header("x-sluice-role") == "admin");
}

TEST_CASE("a large body with no token is refused before it is sent") {
  const Daemon daemon(kOpenGateway);
  Wire wire(daemon.adminPort());
  wire.send("PUT /v1/policy HTTP/1.1\r\nHost: a\r\nContent-Length: 30000000\r\n\r\n");
  CHECK(wire.read().status() == 401);
}

TEST_CASE("a client's name cannot steer the terminal that shows a report") {
  const Daemon daemon(kOpenGateway);
  REQUIRE(daemon.complete("", R"({"model":"a\u001b[2Jb\u009b2Jc","prompt":"hi"})").status() == 200);
  REQUIRE(eventually([&] { return daemon.ask(calls::status()).total.settled == 1; }));
  CHECK_THAT(daemon.command({"usage", "--per-model"}).out, hasText("  a [2Jb 2Jc\n"));
}

TEST_CASE("with no token in the environment, one is made and kept for its owner alone") {
  Daemon daemon(kOpenGateway, {}, {});
  const auto file = daemon.stateDir() / "admin-token";
  using std::filesystem::perms;
  CHECK(std::filesystem::status(file).permissions() == (perms::owner_read | perms::owner_write));
  const auto token = readFile(file);
  daemon.restart();
  CHECK(readFile(file) == token);
  CHECK_THAT(daemon.process().output(), hasText(file.string()) && !hasText(token.substr(0, 30)));
  CHECK(daemon.command({"status", "--token-file", file}).status == 0);
  CHECK(exchange(daemon.adminPort(), "GET", "/v1/status", "", bearer("")).status() == 401);
}

TEST_CASE("a change holds from its reply on, and an undo takes it back") {
  const Daemon daemon(kOpenGateway + kThreeADay);
  CHECK(answeredOf(daemon, 5) == 3);
  auto raise = patchOf("tenants.acme.limits.daily.requests = '5/day'");
  raise.actor = "ann";
  raise.note = "more & more";
  CHECK(daemon.ask(calls::command(raise)).revision == 2);
  CHECK(answeredOf(daemon, 1) == 1);

  CHECK(daemon.ask(calls::command({control::Undo{}})).revision == 3);
  CHECK(answeredOf(daemon, 1) == 0);
  const auto history = daemon.ask(calls::revisions());
  REQUIRE(history.size() == 3);
  CHECK(history[0].undoes == 2);
  CHECK(history[1].actor == "ann (127.0.0.1)");
  CHECK(history[1].note == "more & more");
  CHECK(daemon.ask(calls::revisions(1, 2)).at(0) == history[1]);
}

TEST_CASE("two consoles that edit at once lose nothing") {
  const Daemon daemon(kOpenGateway);
  CHECK(daemon.admin("GET", "/v1/policy").header("etag") == "\"1\"");
  auto first = patchOf("tenants.acme.weight = 3");
  auto second = patchOf("tenants.acme.priority = 'batch'");
  first.ifMatch = second.ifMatch = 1;
  CHECK(daemon.ask(calls::command(first)).ok());
  CHECK(daemon.carry(calls::command(second).request).status == 412);
  second.ifMatch = daemon.ask(calls::command(second)).revision;
  CHECK(daemon.ask(calls::command(second)).ok());
  const auto row = daemon.ask(calls::status()).tenants.at(0);
  CHECK(row.weight == 3);
  CHECK(row.priority == Priority::Batch);

  std::vector<std::jthread> consoles;
  for (int console = 0; console < 4; ++console) {
    consoles.emplace_back([&daemon, console] {
      for (int i = 0; i < 5; ++i) {
        daemon.admin("PATCH", "/v1/policy", fmt::format("tenants.t{}-{}.weight = 2", console, i));
      }
    });
  }
  consoles.clear();
  CHECK(daemon.ask(calls::status()).tenants.size() == 21);
  CHECK(daemon.ask(calls::policy()).revision == 23);
}

TEST_CASE("a bad call is told why, and changes nothing") {
  const Daemon daemon(kOpenGateway);
  const auto expect = [&](int status, const char* cause, const char* method, const char* target,
                          const std::string& body = {}, const std::string& headers = {}) {
    CAPTURE(method, target);
    const Message reply = daemon.admin(method, target, body, headers);
    CHECK(reply.status() == status);
    CHECK_THAT(reply.body, hasText(cause) && hasText(R"("error":{"message":)"));
  };
  expect(422, "weight", "PATCH", "/v1/policy", R"({"tenants":{"acme":{"wieght":2}}})");
  expect(422, "setting", "PATCH", "/v1/policy", R"({"gateway":{"listen":"127.0.0.1:1"}})");
  expect(422, "weight", "POST", "/v1/preview", R"({"tenants":{"acme":{"weight":-1}}})");
  expect(400, "body", "PATCH", "/v1/policy", R"({"tenants":)");
  expect(400, "body", "PATCH", "/v1/policy", "{\"a\":" + std::string(100'000, '['));
  expect(400, "empty", "PUT", "/v1/policy");
  expect(400, "If-Match", "PATCH", "/v1/policy", "{}", "If-Match: latest\r\n");
  expect(400, "no field", "GET", "/v1/decisions?filter=tennant:acme");
  expect(400, "it takes filter", "GET", "/v1/decisions?fliter=x");
  expect(400, "1 to 10000", "GET", "/v1/decisions?limit=-1");
  expect(400, "percent-encoded", "GET", "/v1/decisions?filter=%zz");
  expect(400, "1m, 5m", "GET", "/v1/series?range=week");
  expect(400, "2027-03-01", "GET", "/v1/usage?from=yesterday");
  expect(400, "share", "POST", "/v1/suggest?limit=a&share=nan");
  expect(404, "nobody", "GET", "/v1/tenants/nobody");
  expect(404, "nobody", "POST", "/v1/tenants/nobody/keys/k");
  expect(404, "no such path", "GET", "/");
  expect(405, "GET, PUT, PATCH", "DELETE", "/v1/policy");
  CHECK(daemon.ask(calls::policy()).revision == 1);
  CHECK(daemon.admin("GET", "/v1/decisions?filter=wait>2s+outcome:refused").status() == 200);
  CHECK(answeredOf(daemon, 1) == 1);
}

TEST_CASE("a refusal is found by the id in its header, and explained") {
  const Daemon daemon(kOpenGateway + kThreeADay);
  answeredOf(daemon, 3);
  const auto id = daemon.complete().header("x-sluice-request-id");
  const auto records = daemon.ask(calls::decisions(id));
  REQUIRE(records.size() == 1);
  CHECK(records[0].limit == "daily");
  CHECK(records[0].checks.at(0).had == 0);
  CHECK(daemon.ask(calls::tenant("acme")).limits.at(0).refused == 1);
  CHECK(eventually([&] {
    float refused = 0;
    for (const auto& point : daemon.ask(calls::series(telemetry::Range::Minute)).points) {
      refused += point.refused;
    }
    return refused > 0.99;
  }));
}

TEST_CASE("events tell a console of traffic and changes, and one that has stalled skips them") {
  // Rows this wide fill a socket's buffers within a few events.
  std::string config = kOpenGateway + "[plans.wide.limits]\n";
  for (const char* unit : {"requests", "tokens", "usd"}) {
    config += fmt::format("{0:x<60} = {{ {0} = '100/min' }}\n", unit);
  }
  for (int i = 0; i < 1000; ++i) config += fmt::format("[tenants.{:x<60}]\nplan = 'wide'\n", i);
  const Daemon daemon(config);
  Subscriber stalled(daemon);
  Subscriber console(daemon);
  CHECK(console.head.header("content-type") == "text/event-stream");
  CHECK(console.next().tenants.size() == 1001);

  constexpr int kLast = 16;
  for (int revision = 2; revision <= kLast; ++revision) {
    REQUIRE(answeredOf(daemon, 1) == 1);
    daemon.ask(calls::command(patchOf(fmt::format("tenants.acme.weight = {}", revision))));
    auto snapshot = console.next();
    while (snapshot.revision < revision) snapshot = console.next();
    REQUIRE(snapshot.tenant("acme")->weight == revision);
    REQUIRE(snapshot.total.admitted == revision - 1);
  }

  std::set<std::int64_t> seen;
  while (!seen.contains(kLast)) seen.insert(stalled.next().revision);
  CHECK(seen.size() < kLast - 2);
}

TEST_CASE("clients' names stay text, and no prompt, reply or key is kept or told") {
  Daemon daemon("[gateway]\ndecision_log = 'state/decisions.jsonl'\n" + kOpenGateway);
  const auto key = daemon.ask(calls::command({control::MakeKey{"acme", "web"}})).key;
  const Message reply = daemon.complete(
      bearer(key),
      R"({"model":"=1+1","user":"<b>x</b>\nfake_metric 1","prompt":"my-private-prompt","max_tokens":9})");
  REQUIRE(reply.status() == 200);
  const auto words = reply.body.substr(reply.body.find("\"text\":\"") + 8, 20);
  REQUIRE(eventually([&] { return daemon.ask(calls::status()).total.settled == 1; }));

  CHECK(daemon.ask(calls::decisions("")).at(0).user == "<b>x</b>\nfake_metric 1");
  CHECK_THAT(daemon.ask(calls::asCsv(calls::decisions("").request)),
             hasText(",\"<b>x</b>\nfake_metric 1\",127.0.0.1,'=1+1,"));
  CHECK_THAT(daemon.command({"usage", "--csv", "--per-model"}).out, hasText(",acme,'=1+1,1,0,"));
  CHECK_THAT(daemon.admin("GET", "/metrics").body, !hasText("fake_metric") && !hasText("=1+1"));

  std::string told;
  for (const char* path : {"/v1/status", "/v1/policy", "/v1/decisions", "/v1/revisions",
                           "/v1/usage?per_model=true", "/v1/tenants/acme", "/metrics"}) {
    told += daemon.admin("GET", path).body;
  }
  daemon.process().signal(SIGTERM);
  REQUIRE(daemon.process().wait() == 0);
  const auto log = readFile(daemon.stateDir() / "decisions.jsonl");
  CHECK(std::ranges::count(log, '\n') == 1);
  CHECK_THAT(log,
             hasText(R"({"version":1,"id":"req_)") && hasText(R"(<b>x</b>\u000afake_metric 1)"));

  told += everythingUnder(daemon.stateDir()) + daemon.process().output();
  for (const std::string& secret :
       {key, words, std::string("my-private"), std::string("admin-secret")}) {
    CAPTURE(secret);
    CHECK(told.find(secret) == std::string::npos);
  }
}

TEST_CASE("the admin port serves TLS, and refuses to be exposed without it") {
  const Certificate certificate;
  Daemon daemon(fmt::format("[admin]\ntls_cert = '{}'\ntls_key = '{}'\n{}",
                            certificate.file().string(), certificate.keyFile().string(),
                            kOpenGateway));
  const auto url = fmt::format("https://127.0.0.1:{}", daemon.adminPort());
  CHECK(sluiced({"status", "--admin", url, "--ca-file", certificate.file()}, kTokens).status == 0);
  CHECK_THAT(sluiced({"status", "--admin", url}, kTokens).err, hasText("certificate"));

  const auto exposed = sluiced(
      {"serve", "--upstream", "mock", "--listen", "127.0.0.1:0", "--admin-listen", "0.0.0.0:0"});
  CHECK(exposed.status == 1);
  CHECK_THAT(exposed.err, hasText("behind_tls_proxy"));
}

}  // namespace sluice::test
