// Reaching the store: URLs, credentials, TLS, and starting while it is away.

#include <csignal>

#include <fmt/format.h>

#include "redis/support/replicas.hpp"
#include "support/catch.hpp"
#include "support/certificate.hpp"

namespace sluice::test {
namespace {

/// What a gateway that fails to start on this store says.
std::string complaintAbout(const std::string& url, const std::string& store = {}) {
  const TempDir folder;
  const auto file = folder.write(
      "sluice.toml",
      fmt::format("version = 1\n[store]\n{}\n[upstreams.main]\nurl = \"mock\"\n", store));
  const Finished run = sluiced({"serve", "--config", file, "--store", url, "--listen",
                                "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"});
  CHECK(run.status == 1);
  CHECK_THAT(run.err, !hasText("hunter"));
  return run.err;
}

bool servesFromStore(const std::string& url, const std::string& store = {},
                     const Environment& environment = {}) {
  Replicas replicas("timeout = \"10s\"\non_failure = \"deny\"\n" + store,
                    "[limits]\nrpm = { requests = \"100/min\" }");
  Daemon& replica = replicas.add(url, environment);
  const int status = requestModel(replica, "m").status();
  for (const char* path : {"/v1/status", "/v1/policy", "/metrics"}) {
    CHECK_THAT(replica.admin("GET", path).body, !hasText("hunter"));
  }
  CHECK_THAT(replica.process().output(), !hasText("hunter"));
  return status == 200;
}

TEST_CASE("a store's URL is read as people write it") {
  const auto read = [](const char* url) { return redis::targetOf({.url = url}); };
  CHECK(read("redis://cache").nodes == std::vector<Address>{{"cache", 6379}});
  CHECK(read("redis://[::1]/3").nodes == std::vector<Address>{{"::1", 6379}});
  CHECK(read("redis://cache:7000/3").database == "3");
  CHECK(read("redis://secret@cache").password == "secret");
  CHECK(read("redis://:a@b/c?%25@cache").password == "a@b/c?%");

  const auto watched = read("rediss+sentinel://ops:one@a,b:2/main/4?sentinel_password=t@o");
  CHECK(watched.nodes == std::vector<Address>{{"a", 26379}, {"b", 2}});
  CHECK(std::tie(watched.user, watched.password, watched.sentinelPassword, watched.master) ==
        std::tuple("ops", "one", "t@o", "main"));
  CHECK(watched.tls);
  CHECK(watched.shown == "rediss+sentinel://a,b:2/main/4");
}

TEST_CASE("a URL that cannot be read is refused with the cause, and is not repeated") {
  const auto [url, cause] =
      GENERATE(table<std::string, std::string>({{"http://hunter", "must start with redis://"},
                                                {"hunter:6379", "must start with redis://"},
                                                {"redis://", "no host"},
                                                {"redis://user:hunter", "host or port"},
                                                {"redis://:hunter%@cache", "%25"},
                                                {"redis://a,b", "several hosts"},
                                                {"redis://cache/hunter", "database's number"},
                                                {"redis://cache?password=hunter", "no option"},
                                                {"redis+sentinel://:hunter@a", "master's name"},
                                                {"redis+cluster://a/2", "only one"}}));
  CHECK_THROWS_WITH(redis::targetOf({.url = url}), hasText(cause) && !hasText("hunter"));
}

TEST_CASE("a store that is not there, or is not one, stops the start") {
  CHECK_THAT(complaintAbout(fmt::format("redis://:hunter2@127.0.0.1:{}", unusedPort())),
             hasText("Connection refused"));

  RedisServer redis;
  CHECK_THAT(complaintAbout(redis.url() + "/99"), hasText("refused database 99"));
  CHECK_THAT(complaintAbout("redis+sentinel://" + redis.address() + "/main"),
             hasText("not a sentinel"));
  const RedisServer sentinel("", {"--sentinel"});
  CHECK_THAT(complaintAbout("redis+sentinel://" + sentinel.address() + "/mian"),
             hasText("no master named mian"));
  redis.run({"REPLICAOF", "127.0.0.1", std::to_string(unusedPort())});
  CHECK_THAT(complaintAbout(redis.url()), hasText("read only replica"));
}

TEST_CASE("passwords and ACL users are checked at start, and never shown") {
  const RedisServer redis(
      "requirepass hunter2\n"
      "user gateway on >hunter3 ~sluice:* +eval +evalsha +time +select +pexpire +@hash\n"
      "user guest on >hunter4 ~other:* +@all");
  const auto as = [&](const char* who) {
    return fmt::format("redis://{}@{}", who, redis.address());
  };
  CHECK_THAT(complaintAbout(redis.url()), hasText("wants a password"));
  CHECK_THAT(complaintAbout(as(":hunter1")), hasText("refused the password"));
  CHECK_THAT(complaintAbout(as("gateway:hunter2")), hasText("refused the user or the password"));
  CHECK_THAT(complaintAbout(as("guest:hunter4")), hasText("NOPERM"));
  CHECK_THAT(complaintAbout(redis.url(), "password_env = \"NOT_SET\""), hasText("NOT_SET"));

  CHECK(servesFromStore(as(":hunter2")));
  CHECK(servesFromStore(as("gateway:hunter3") + "/2"));
  CHECK(servesFromStore(redis.url() + "/3", "password_env = \"SECRET\"", {"SECRET=hunter2"}));
}

/// Lines of config for a server that takes TLS on `port`.
std::string withTls(const Certificate& certificate, std::uint16_t port) {
  return fmt::format(
      "tls-port {0}\ntls-cert-file {1}\ntls-key-file {2}\ntls-ca-cert-file {1}\n"
      "tls-auth-clients no\n",
      port, certificate.file().string(), certificate.keyFile().string());
}

std::string trusting(const Certificate& certificate) {
  return fmt::format("ca_file = \"{}\"", certificate.file().string());
}

TEST_CASE("a store's certificate is verified, with its name") {
  const Certificate certificate("DNS:localhost");
  const std::uint16_t port = unusedPort();
  const RedisServer redis(withTls(certificate, port));
  const std::string trust = trusting(certificate);
  const std::string url = fmt::format("rediss://localhost:{}", port);
  CHECK(servesFromStore(url, trust));
  CHECK_THAT(complaintAbout(url), hasText("self-signed certificate"));
  CHECK_THAT(complaintAbout(fmt::format("rediss://127.0.0.1:{}", port), trust),
             hasText("mismatch"));
  CHECK_THAT(complaintAbout(fmt::format("redis://127.0.0.1:{}", port)), hasText("rediss://"));
}

TEST_CASE("sentinels and their master take TLS, and each its own password") {
  const Certificate certificate("IP:127.0.0.1");
  const std::uint16_t masterPort = unusedPort();
  const RedisServer master(withTls(certificate, masterPort) + "requirepass hunter2");
  const std::uint16_t port = unusedPort();
  const RedisServer sentinel(
      withTls(certificate, port) + fmt::format("tls-replication yes\nrequirepass hunter3\n"
                                               "sentinel monitor main 127.0.0.1 {} 1\n"
                                               "sentinel auth-pass main hunter2",
                                               masterPort),
      {"--sentinel"});
  const auto url = [&](const char* forMaster, const char* forSentinel) {
    return fmt::format("rediss+sentinel://:{}@127.0.0.1:{}/main?sentinel_password={}", forMaster,
                       port, forSentinel);
  };
  const std::string trust = trusting(certificate);
  CHECK(servesFromStore(url("hunter2", "hunter3"), trust));
  CHECK_THAT(complaintAbout(url("hunter3", "hunter3"), trust), hasText("refused the password"));
  CHECK_THAT(complaintAbout(url("hunter2", "hunter2"), trust), hasText("sentinel"));
}

TEST_CASE("a cluster takes TLS and an ACL user") {
  const Certificate certificate("IP:127.0.0.1");
  const std::uint16_t port = unusedPort();
  const RedisServer node(
      withTls(certificate, port) +
      fmt::format("cluster-enabled yes\ntls-cluster yes\ncluster-port {}\nuser gateway on >hunter2 "
                  "~sluice:* +eval +evalsha +time +pexpire +@hash +asking +cluster|slots",
                  unusedPort()));
  node.run({"CLUSTER", "ADDSLOTSRANGE", "0", "16383"});
  REQUIRE(eventually(
      [&] { return node.run({"CLUSTER", "INFO"}).text.find("state:ok") != std::string::npos; }));
  CHECK(servesFromStore(fmt::format("rediss+cluster://gateway:hunter2@127.0.0.1:{}", port),
                        trusting(certificate)));
}

TEST_CASE("a replica that has joined before starts during an outage, under on_failure") {
  const auto [policy, admitted, refusal] = GENERATE(
      table<std::string, int, int>({{"local", 3, 429}, {"allow", 12, 0}, {"deny", 0, 503}}));
  RedisServer redis;
  Replicas replicas(fmt::format("on_failure = \"{}\"\ntimeout = \"1s\"", policy),
                    "[limits]\nquota = { requests = \"10/month\" }\n[tenants.acme]");
  replicas.fillUp(redis.url(), 2);
  const auto key =
      bearer(replicas[0].ask(admin::calls::command({control::MakeKey{"acme", "web"}})).key);
  for (int i = 0; i < 4; ++i) REQUIRE(requestModel(replicas[0], "m", key).status() == 200);
  replicas.all.pop_back();
  redis.kill();
  Daemon& replica = replicas[0];
  replica.process().signal(SIGTERM);
  REQUIRE(replica.process().wait() == 0);
  replica.restart();

  for (int i = 0; i < 12; ++i) {
    CHECK(requestModel(replica, "m", key).status() == (i < admitted ? 200 : refusal));
  }
  const auto store = replica.ask(admin::calls::status()).gateway.store.value();
  CHECK(store.downSince > realNow() - 1min);
  CHECK(store.onFailure == policy);
  CHECK(replica.ask(admin::calls::command({control::MakeKey{"acme", "more"}})).status ==
        control::Status::NotStored);

  redis.start();
  REQUIRE(replicas.allShow(std::not_fn(storeIsDown)));
  replicas.add(redis.url());
  const int spent = 4 + admitted;
  CHECK(replicas.allShow(
      [&](const auto& s) { return usedOf(s, "quota") == spent && s.revision == 2; }));
}

}  // namespace
}  // namespace sluice::test
