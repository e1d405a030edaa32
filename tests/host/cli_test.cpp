#include <fmt/format.h>

#include "host/fixtures.hpp"

namespace sluice::test {

TEST_CASE("sluiced tells its version and its commands") {
  CHECK(sluiced({"--version"}).out == "sluiced " SLUICE_VERSION "\n");
  const auto help = sluiced({"--help"});
  CHECK(help.status == 0);
  for (const char* command :
       {"serve", "check", "mock", "count", "simulate", "key", "policy", "status", "usage"}) {
    CHECK_THAT(help.out, hasText(fmt::format("\n  {} ", command)));
  }
  CHECK(sluiced({}).status == 2);
  CHECK(sluiced({"serve", "--upstream", "mock", "--config", "a.toml"}).status == 2);
}

TEST_CASE("check gives the file, the line and the cause of every error") {
  const TempDir folder;
  CHECK(sluiced({"check", folder.write("good.toml", "version = 1\n" + kOpenGateway)}).status == 0);
  const auto file =
      folder.write("bad.toml", "version = 1\n[tenants.a]\nwieght = 2\npriority = 'top'\n");
  const auto bad = sluiced({"check", file});
  CHECK(bad.status == 1);
  CHECK(bad.err.starts_with(file.string() + ":3: "));
  CHECK_THAT(bad.err, hasText("weight") && hasText("\n" + file.string() + ":4: "));
  CHECK_THAT(sluiced({"check", folder.path() / "none.toml"}).err, hasText("none.toml"));
}

TEST_CASE("count prints the tokens in the chosen vocabulary") {
  const TempDir folder;
  CHECK(sluiced({"count", folder.write("a.txt", "hello world")}).out == "2\n");
  const auto hindi = folder.write("b.txt", "छात्रवृत्ति के लिए आवेदन");
  CHECK(std::stoi(sluiced({"count", "--tokenizer", "cl100k_base", hindi}).out) >
        2 * std::stoi(sluiced({"count", hindi}).out));
}

TEST_CASE("simulate gives the same run for the same seed") {
  const auto run = [] {
    return sluiced({"simulate", "eleventh-request", "--seed", "5", "--json"});
  };
  const auto first = run();
  CHECK(first.status == 0);
  CHECK_THAT(first.out, hasText("wait_p99_ms"));
  CHECK(run().out == first.out);
  CHECK(sluiced({"simulate", "no-such-scenario"}).status == 1);
}

TEST_CASE("the starter policy, in front of the mock alone, refuses nothing") {
  Process mock({programPath("sluiced"), "mock", "--instant", "--listen", "127.0.0.1:0"});
  const auto address = mock.await(R"(http://(\S+)\n)");
  const Daemon daemon("", {"--upstream", "http://" + address + "/v1"});
  CHECK(answeredOf(daemon, 80) == 80);
  const auto snapshot = daemon.ask(calls::status());
  CHECK(snapshot.gateway.name == address);
  CHECK(snapshot.upstreams.at(0).state == telemetry::UpstreamHealth::State::Ok);
}

TEST_CASE("a start that cannot work, or is not safe, names the cause") {
  const Daemon running(kOpenGateway);
  const auto failure = [](std::vector<std::string> arguments, const Environment& environment = {}) {
    arguments.insert(arguments.begin(), "serve");
    const auto finished = sluiced(arguments, environment);
    CHECK(finished.status == 1);
    return finished.err;
  };
  const auto taken = fmt::format("127.0.0.1:{}", running.port());
  CHECK_THAT(failure({"--upstream", "mock", "--listen", taken}),
             hasText(taken) && hasText("in use"));
  CHECK_THAT(failure({"--upstream", "mock", "--listen", "127.0.0.1:0", "--admin-listen", taken}),
             hasText("--admin-listen") && hasText("in use"));
  CHECK_THAT(failure({"--upstream", "mock", "--state-dir", running.stateDir()}),
             hasText(running.stateDir().string()));
  CHECK_THAT(failure({"--listen", "nowhere"}), hasText("--listen"));
  CHECK_THAT(failure({"--upstream", "mock", "--listen", "0.0.0.0:0"}, {"SLUICE_UPSTREAM_KEY=k"}),
             hasText("SLUICE_UPSTREAM_KEY"));
  CHECK_THAT(failure({"--config", running.folder().write("p.toml", "version = 1")}),
             hasText("no upstream"));
}

TEST_CASE("a key is printed once, works, and is revoked for good") {
  const Daemon daemon(kOpenGateway + "[tenants.paid]");
  auto key = daemon.command({"key", "new", "paid", "web"}).out;
  REQUIRE(key.ends_with('\n'));
  key.pop_back();
  CHECK(daemon.complete(bearer(key)).status() == 200);
  CHECK(daemon.ask(calls::decisions("tenant:paid key:web")).size() == 1);
  CHECK(daemon.command({"key", "new", "paid", "web"}).status == 1);

  CHECK(daemon.command({"key", "revoke", "paid", "web"}).status == 0);
  CHECK(daemon.complete(bearer(key)).status() == 401);
  daemon.command({"policy", "undo", "3"});
  CHECK(daemon.complete(bearer(key)).status() == 401);
}

TEST_CASE("the policy goes out to a file and comes back, and keys made live stay") {
  const Daemon daemon(kOpenGateway);
  const auto exported = daemon.command({"policy", "get"}).out;
  const auto key = daemon.ask(calls::command({control::MakeKey{"acme", "web"}})).key;
  CHECK_THAT(daemon.command({"policy", "apply", daemon.folder().write("same.toml", exported)}).out,
             hasText("Nothing to change"));

  const auto file = daemon.folder().write("new.toml", exported + "\n[tenants.beta]\nweight = 4\n");
  CHECK_THAT(daemon.command({"policy", "apply", file, "--dry-run"}).out,
             hasText("Nothing was applied"));
  CHECK(daemon.ask(calls::policy()).revision == 2);
  CHECK_THAT(daemon.command({"policy", "apply", file, "--note", "a\nnew one"}).out,
             hasText("Revision 3") && hasText("tenants.beta.weight"));
  CHECK(daemon.complete(bearer(key)).status() == 200);
  CHECK_THAT(daemon.command({"policy", "history"}).out, hasText("a new one"));
  CHECK(daemon.command({"policy", "undo"}).status == 0);
  CHECK_THAT(daemon.command({"policy", "get", "--json"}).out,
             !hasText("beta") && hasText("\"web\""));

  const auto broken = daemon.command({"policy", "apply", daemon.folder().write("bad.toml", "[x")});
  CHECK(broken.status == 1);
  CHECK_THAT(broken.err, hasText("bad.toml:1"));
}

TEST_CASE("status and usage tell who is throttled and what was spent") {
  const Daemon daemon(kOpenGateway + kThreeADay);
  answeredOf(daemon, 5);
  CHECK_THAT(daemon.command({"status"}).out,
             hasText("5 offered, 2 refused (40%)") && hasText("(daily)"));
  CHECK(admin::readSnapshot(daemon.command({"status", "--json"}).out).total.refused == 2);
  CHECK_THAT(daemon.command({"usage", "--csv", "--by", "month"}).out,
             hasText("-01T00:00:00Z,acme,,3,2,3,15,0,0.018000000\r\n"));
  CHECK_THAT(daemon.command({"usage"}).out, hasText("$0.02"));
  CHECK_THAT(daemon.command({"usage", "--to", "2020-01-01"}).out, hasText("No usage"));
}

TEST_CASE("a command that cannot reach its gateway says why") {
  const Daemon daemon(kOpenGateway);
  CHECK_THAT(sluiced({"status", "--admin", daemon.adminUrl()}).err, hasText("SLUICE_ADMIN_TOKEN"));
  CHECK_THAT(sluiced({"policy", "undo", "--admin", daemon.adminUrl()},
                     {"SLUICE_VIEWER_TOKEN=viewer-secret"})
                 .err,
             hasText("may only read"));
  const auto dead = fmt::format("127.0.0.1:{}", unusedPort());
  CHECK_THAT(sluiced({"status", "--admin", dead}, kTokens).err,
             hasText(dead) && hasText("refused"));
}

}  // namespace sluice::test
