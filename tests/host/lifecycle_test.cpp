#include <csignal>
#include <future>

#include <fmt/format.h>

#include "base/file.hpp"
#include "host/fixtures.hpp"
#include "host/host.hpp"
#include "net/http_client.hpp"
#include "sim/player/player.hpp"
#include "support/certificate.hpp"

namespace sluice::test {

namespace {

std::int64_t leftOf(const Daemon& daemon, std::string_view limit) {
  for (const auto& view : daemon.ask(calls::tenant("acme")).limits) {
    if (view.level.limit == limit) return view.level.available;
  }
  throw Error("no such limit");
}

/// An upstream that holds its replies until it is told to give them.
class HeldUpstream {
public:
  ~HeldUpstream() { release(); }

  void release() { released_ = true; }
  bool hasRequest() const { return !server_.requests().empty(); }

  std::string config(std::string_view drainTimeout) const {
    return fmt::format(
        "gateway.drain_timeout = '{}'\nupstreams.main.url = '{}'\nqueue.max_wait = '1m'\n"
        "limits.gpu = {{ concurrency = 1 }}\n"
        "[tenants.acme]\nanonymous = true\nlimits.daily = {{ tokens = '1000/day' }}",
        drainTimeout, server_.url());
  }

private:
  std::atomic<bool> released_ = false;
  ScriptedServer server_{[this](Wire& wire, const Message&) {
    if (!eventually([&] { return released_.load(); }, 2 * kPatience)) return;
    wire.send(replyText(200, R"({"usage":{"prompt_tokens":30,"completion_tokens":3}})"));
  }};
};

template <class T>
T askHost(host::Host& host, const admin::Call<T>& call) {
  const auto reply = std::make_shared<std::promise<admin::Response>>();
  host.call(call.request,
            [reply](admin::Response response) { reply->set_value(std::move(response)); });
  return call.read(reply->get_future().get());
}

}  // namespace

TEST_CASE("a limit of more than an hour keeps its balance through a restart, whatever counts it") {
  const char* algorithm = GENERATE("token-bucket", "sliding-log", "sliding-counter");
  Daemon daemon(
      kOpenGateway +
      fmt::format("limits.weekly = {{ requests = '5/week', algorithm = '{}' }}", algorithm));
  CHECK(answeredOf(daemon, 3) == 3);
  daemon.process().signal(SIGTERM);
  REQUIRE(daemon.process().wait() == 0);
  daemon.restart();
  CHECK(answeredOf(daemon, 5) == 2);
}

TEST_CASE("SIGTERM refuses the queue, lets running requests finish, saves and exits with 0") {
  HeldUpstream upstream;
  Daemon daemon(upstream.config("1m"));
  auto running = std::async([&] { return daemon.complete(); });
  REQUIRE(eventually([&] { return upstream.hasRequest(); }));
  auto queued = std::async([&] { return daemon.complete(); });
  REQUIRE(eventually([&] { return daemon.ask(calls::status()).activity.queued == 1; }));

  daemon.process().signal(SIGTERM);
  const Message refusal = queued.get();
  CHECK(refusal.status() == 503);
  CHECK(refusal.has("retry-after"));
  CHECK(daemon.admin("GET", "/readyz").status() == 503);
  CHECK(daemon.admin("GET", "/healthz").status() == 200);
  CHECK(daemon.ask(calls::status()).gateway.draining);

  upstream.release();
  CHECK(running.get().status() == 200);
  CHECK(daemon.process().wait() == 0);
  daemon.restart();
  CHECK(leftOf(daemon, "daily") == 1000 - 33);
  CHECK(daemon.ask(calls::usage({.by = admin::Grain::Month})).at(0).inputTokens == 30);
}

TEST_CASE("a drain ends at its deadline, or at a second signal, and the request is still charged") {
  const bool signalAgain = GENERATE(false, true);
  HeldUpstream upstream;
  Daemon daemon(upstream.config(signalAgain ? "1h" : "100ms"));
  auto running = std::async([&] { return daemon.complete(); });
  REQUIRE(eventually([&] { return upstream.hasRequest(); }));
  daemon.process().signal(SIGTERM);
  if (signalAgain) daemon.process().signal(SIGINT);
  CHECK(daemon.process().wait() == 0);
  CHECK(running.get().status() != 200);
  daemon.restart();
  CHECK(leftOf(daemon, "daily") == 1000 - 6);
}

TEST_CASE("SIGHUP applies what changed in the file, keeps live changes, and survives a bad file") {
  Daemon daemon(kOpenGateway);
  daemon.ask(calls::command(patchOf("tenants.acme.weight = 5")));
  const auto reloadUntil = [&](const std::string& config, auto condition) {
    daemon.writeConfig(config);
    daemon.process().signal(SIGHUP);
    return eventually([&] { return condition(daemon.ask(calls::status())); });
  };

  REQUIRE(reloadUntil(kOpenGateway + "wieght = 1",
                      [](const auto& it) { return !it.gateway.reloadError.empty(); }));
  CHECK_THAT(daemon.ask(calls::status()).gateway.reloadError, hasText("sluice.toml:12"));
  CHECK(answeredOf(daemon, 1) == 1);

  REQUIRE(reloadUntil(kOpenGateway + kThreeADay,
                      [](const auto& it) { return it.gateway.reloadError.empty(); }));
  CHECK(daemon.ask(calls::status()).revision == 3);
  CHECK(daemon.ask(calls::status()).tenants.at(0).weight == 5);
  CHECK(answeredOf(daemon, 5) == 2);
}

TEST_CASE("SIGHUP opens the decision log again") {
  Daemon daemon("gateway.decision_log = 'decisions.jsonl'\n" + kOpenGateway);
  const auto log = daemon.folder().path() / "decisions.jsonl";
  std::filesystem::rename(log, daemon.folder().path() / "rotated");
  daemon.process().signal(SIGHUP);
  REQUIRE(eventually([&] { return std::filesystem::exists(log); }));
  const auto id = daemon.complete().header("x-sluice-request-id");
  CHECK(eventually([&] { return readFile(log).find(id) != std::string::npos; }));
}

TEST_CASE("the headless demo answers five of ten requests, and stores nothing") {
  const Daemon daemon("");
  std::vector<Wire> wires;
  for (int i = 0; i < 10; ++i) wires.emplace_back(daemon.port());
  for (const Wire& wire : wires) {
    wire.send(requestText("POST", "/v1/completions", R"({"prompt":"hello","max_tokens":10})"));
  }
  std::map<int, int> statuses;
  for (Wire& wire : wires) ++statuses[wire.read().status()];
  CHECK(statuses == std::map<int, int>{{200, 5}, {429, 5}});
  CHECK(daemon.ask(calls::decisions("ip:127.0.0.1")).size() == 10);
  const auto snapshot = daemon.ask(calls::status());
  CHECK(snapshot.gateway.simulated);
  CHECK(snapshot.total.offered > 100);
  CHECK_FALSE(std::filesystem::exists(daemon.stateDir()));
}

TEST_CASE("a console's scenario plays on with its port taken, and can be paused") {
  const ScriptedServer squatter;
  std::atomic<bool> sawPause = false;
  host::Host host({.scenario = "eleventh-request",
                   .listen = fmt::format("127.0.0.1:{}", squatter.port()),
                   .inConsole = true});
  CHECK(host.info().address.empty());
  CHECK(host.info().adminAddress.empty());
  CHECK_THAT(host.info().listenError, hasText("in use"));

  host.withPlayer([](sim::Player& player) { player.setSpeed(60); });
  REQUIRE(eventually([&] { return askHost(host, calls::status()).total.refused > 0; }));
  host.watch([&](const telemetry::SnapshotPtr& snapshot) { sawPause = snapshot->gateway.paused; });
  host.withPlayer([](sim::Player& player) { player.setPaused(true); });
  CHECK(eventually([&] { return sawPause.load(); }));
  CHECK(askHost(host, calls::command(patchOf("queue.max_wait = '3s'"))).ok());
  host.drain();
  host.wait();
}

TEST_CASE("a day that the machine slept through is over when it wakes") {
  const TempDir folder;
  Environment environment = kTokens;
  environment.insert(environment.end(),
                     {"LD_PRELOAD=" OVERSLEPT, "ASAN_OPTIONS=verify_asan_link_order=0",
                      "OVERSLEPT=" + (folder.path() / "slept").string()});
  const Daemon daemon(kOpenGateway + kThreeADay, {}, environment);
  REQUIRE(answeredOf(daemon, 4) == 3);

  folder.write("slept", "");
  CHECK(answeredOf(daemon, 4) == 3);
  CHECK(daemon.ask(calls::status()).at > realNow() + 47h);
  CHECK(daemon.ask(calls::usage({})).size() == 2);
}

TEST_CASE("SIGHUP takes up a renewed certificate on both ports, and passes over a broken one") {
  const Certificate served;
  const Certificate renewed;
  const auto files = fmt::format("tls_cert = '{}'\ntls_key = '{}'\n", served.file().string(),
                                 served.keyFile().string());
  Daemon daemon("[gateway]\n" + files + "[admin]\n" + files + kOpenGateway, {"--threads", "2"});
  const auto presents = [&](const Certificate& certificate) {
    const net::ClientOptions trust{.tls = net::TlsContext::client(certificate.file())};
    try {
      // Connections are dealt to the gateway's threads in turn.
      for (const auto port : {daemon.port(), daemon.port(), daemon.adminPort()}) {
        const UpstreamUrl url{.tls = true, .address = {"127.0.0.1", port}};
        net::fetch(url, {.method = "GET", .target = "/healthz"}, kPatience, trust);
      }
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  const auto replace = [&](const std::filesystem::path& from, const std::filesystem::path& to) {
    copy_file(from, to, std::filesystem::copy_options::overwrite_existing);
    daemon.process().signal(SIGHUP);
  };
  REQUIRE_FALSE(presents(renewed));

  replace(renewed.keyFile(), served.keyFile());
  REQUIRE(
      eventually([&] { return daemon.process().output().find("mismatch") != std::string::npos; }));
  CHECK(presents(served));

  replace(renewed.file(), served.file());
  CHECK(eventually([&] { return presents(renewed); }));
}

}  // namespace sluice::test
