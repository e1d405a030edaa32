#include "policy/config.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "base/instant.hpp"
#include "json/text.hpp"
#include "policy/keys.hpp"
#include "policy/toml_text.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/policy.hpp"

namespace sluice {
namespace {

std::string fullConfig() {
  return R"(version = 1
[gateway]
listen = "0.0.0.0:9000"
origins = ["https://App.example.org/"]
trusted_proxies = "10.0.0.0/8"
max_body_bytes = "8MiB"
decision_log = "decisions.jsonl"
[store]
url = "redis://127.0.0.1:6379"
on_failure = "deny"
[upstreams.main]
url = "http://127.0.0.1:8000/v1"
api_key_env = "UPSTREAM_KEY"

[queue]
max_wait = "4s"
retry_after = "15s"
batch = { max_wait = "5m", min_share = 0.1 }

[limits]
gpu = { concurrency = 1500, adaptive = true }
embeddings = { requests = "500/min", endpoint = "/v1/embeddings" }
each-ip = { per = "ip", requests = "10/s" }
user-rpm = { per = "user", requests = "5/min" }

[plans.citizen.limits]
user-rpm = { per = "user", requests = "30/min", algorithm = "sliding-log" }
user-tpm = { per = "user", tokens = "20k/min", burst = 30000 }

[plans.pro.limits]
user-rpm = { per = "user", requests = "1000/min" }
in-flight = { concurrency = 9 }

[models."*"]
default_max_tokens = 256
[models."gpt-4o*"]
price = { input = 2.5, cached_input = 0.05, output = 10 }
[models."gpt-4o-mini"]
tokenizer = "upstream"

[tenants.scholarships]
plan = "citizen"
weight = 3
priority = "interactive"
keys.nightly = { sha256 = ")" +
         sha256Hex("nightly") + R"(", priority = "batch" }
limits.user-tpm = { per = "user", tokens = "40k/min" }
limits.budget = { usd = "500/month" }
users.alice.plan = "pro"
users."bob@example.org".limits.user-tpm = { tokens = "1k/min" }
users.mallory.blocked = true
boost = { factor = 2, until = 2027-03-01T18:00:00Z }

[tenants.empty]
)";
}

Config configOf(std::string text) {
  return readConfig({std::move(text), "/etc/sluice/a.toml"});
}

std::string problemsIn(std::string text) {
  try {
    readConfig({std::move(text), "a.toml"});
  } catch (const Invalid& invalid) {
    return invalid.what();
  }
  return "none";
}

Limit globalLimit(std::string_view fields) {
  const PolicyPtr policy = parsePolicy(fmt::format("limits.x = {{ {} }}\n[tenants.t]", fields));
  return policy->limits.empty() ? policy->tenants.at("t").limits.at(0) : policy->limits[0];
}

}  // namespace

TEST_CASE("settings are read, with paths starting from the file's folder") {
  const Config config = configOf(fullConfig());
  const Settings& settings = config.settings;
  CHECK(settings.gateway.listen == Address{"0.0.0.0", 9000});
  CHECK(settings.gateway.origins == std::vector<std::string>{"https://app.example.org"});
  CHECK(settings.gateway.trustedProxies == std::vector{parseSubnet("10.0.0.0/8")});
  CHECK(settings.gateway.maxBodyBytes == 8 << 20);
  CHECK(settings.gateway.decisionLog == "/etc/sluice/decisions.jsonl");
  CHECK(settings.store.onFailure == OnFailure::Deny);
  CHECK(settings.upstreams.at(0).url.address.port == 8000);
  CHECK(settings.upstreams.at(0).idleTimeout == 10min);
  CHECK_FALSE(config.tree.contains("store"));
}

TEST_CASE("limits replace each other by name, from the top down to a user") {
  const PolicyPtr policy = parsePolicy(fullConfig());
  REQUIRE(policy->limits.size() == 2);
  const Tenant& tenant = policy->tenants.at("scholarships");
  std::vector<std::string> origins;
  origins.reserve(tenant.limits.size());
  for (const Limit& limit : tenant.limits)
    origins.push_back(formatPath(pathOf(limit, tenant.name)));
  CHECK(origins == std::vector<std::string>{"limits.each-ip", "plans.citizen.limits.user-rpm",
                                            "tenants.scholarships.limits.user-tpm",
                                            "tenants.scholarships.limits.budget"});
  CHECK(tenant.limits[2].quota == Quota{Algorithm::TokenBucket, 40'000, 1min, 40'000});
  CHECK(tenant.limits[3].quota.amount == 500 * kNanosPerUsd);
  CHECK(policy->tenants.at("empty").limits.size() == 2);

  REQUIRE(tenant.users.at("alice").limits.size() == 1);
  CHECK(tenant.users.at("alice").limits[0].quota.amount == 1000);
  const Limit& bobs = tenant.users.at("bob@example.org").limits.at(0);
  CHECK(bobs.per == Per::User);
  CHECK(formatPath(pathOf(bobs, tenant.name)) ==
        R"(tenants.scholarships.users."bob@example.org".limits.user-tpm)");
  CHECK(tenant.users.at("mallory").blocked);
  CHECK(tenant.keys.at("nightly").priority == Priority::Batch);
  CHECK(tenant.boost->until == parseInstant("2027-03-01T18:00:00Z"));
}

TEST_CASE("lanes inherit from the queue, and the most specific model wins") {
  const PolicyPtr policy = parsePolicy(fullConfig());
  CHECK(policy->queue.lanes[indexOf(Priority::Standard)].maxWait == 4s);
  CHECK(policy->queue.lanes[indexOf(Priority::Batch)].maxWait == 5min);
  CHECK(policy->model("gpt-4o-mini").tokenizer == TokenizerKind::Upstream);
  CHECK(policy->model("llama").defaultMaxTokens == 256);
  const Price price = policy->model("gpt-4o-2024").price.value();
  CHECK(price.cachedInput == 50'000'000);
  CHECK(price.cacheWrite == 2'500'000'000);
}

TEST_CASE("a limit's defaults follow its unit, period and per") {
  CHECK(globalLimit("concurrency = 4").onExceed == OnExceed::Queue);
  CHECK(globalLimit("tokens_in_flight = '4k', per = 'tenant'").onExceed == OnExceed::Queue);
  CHECK(globalLimit("concurrency = 4, per = 'user'").onExceed == OnExceed::Refuse);
  CHECK(globalLimit("output_tokens = '1M/min'").onExceed == OnExceed::Queue);
  CHECK(globalLimit("tokens = '1M/day'").onExceed == OnExceed::Refuse);
  CHECK(globalLimit("tokens = '1M/min', per = 'tenant'").onExceed == OnExceed::Refuse);
  CHECK(globalLimit("requests = '9/s'").onExceed == OnExceed::Refuse);
  CHECK(globalLimit("usd = '9/hour'").onExceed == OnExceed::Refuse);
  CHECK(globalLimit("requests = '9/day'").quota.algorithm == Algorithm::Calendar);
  CHECK(globalLimit("requests = '9/hour', algorithm = 'Sliding_Log'").quota.algorithm ==
        Algorithm::SlidingLog);
  CHECK(globalLimit("usd = '9/hour', burst = 0.5").quota.size == kNanosPerUsd / 2);
  CHECK(globalLimit("requests = '0/s', burst = 5").quota.size == 0);
  CHECK(globalLimit("requests = '1/s', endpoint = '/v1/models'").filter.endpoint == "/v1/models");
}

TEST_CASE("every problem is reported with its line, in order") {
  CHECK(problemsIn(R"([tenants.a]
wieght = 3
plan = "citzen"
limits.rpm = { reqests = "1/s" }

[plans.citizen]
[gateway]
listen = "nowhere"
[tenant.b]
)") == R"(a.toml:2: tenants.a.wieght: unknown key; did you mean "weight"?
a.toml:3: tenants.a.plan: there is no plan "citzen"; did you mean "citizen"?
a.toml:4: tenants.a.limits.rpm.reqests: unknown key; did you mean "requests"?
a.toml:8: gateway.listen: "nowhere" is not HOST:PORT, such as "127.0.0.1:8080" or "[::1]:8080"
a.toml:9: tenant: unknown key; did you mean "tenants"?)");
}

TEST_CASE("what cannot work is refused with its cause") {
  const std::string key = "{ sha256 = '" + sha256Hex("k") + "' }";
  const auto [text, cause] = GENERATE_COPY(table<std::string, std::string>({
      {"version = 2", "reads version = 1"},
      {"limits.x = {}", "needs one of requests"},
      {"limits.x = 5", "must be a table, not a number"},
      {"limits.x = { requests = '1/s', tokens = '1/s' }", "has requests and tokens"},
      {"limits.x = { requests = 100 }", "has no period"},
      {"limits.x = { concurrency = -1 }", "negative"},
      {"limits.x = { concurrency = 1.5 }", "not a whole number"},
      {"limits.x = { tokens = '1k/s', burst = 20.000 }", "write 20000 or 20"},
      {"limits.x = {concurrency = 1.000}", "write 1000 or 1"},
      {"[queue]\r\nmax_depth = 100.000\r\n", "write 100000 or 100"},
      {"queue.max_depth = 10.000", "write 10000 or 10"},
      {"limits.x = { concurrency = nan }", "not an amount"},
      {"limits.x = { concurrency = 9e18 }", "too large"},
      {"limits.x = { concurrency = 1, burst = 2 }", "is for rates"},
      {"limits.x = { requests = '1/s', algorithm = 'held' }", "not one of token-bucket"},
      {"limits.x = { requests = '1/day', burst = 2 }", "only a token bucket"},
      {"limits.x = { requests = '1/7h', algorithm = 'calendar' }", "even part of a day"},
      {"limits.x = { requests = '1/s', adaptive = true }", "only a global concurrency"},
      {"limits.x = { requests = '1/s', cached = 'free' }", "is for limits on tokens"},
      {"limits.x = { requests = '1/s', mode = 'shadwo' }", "did you mean \"shadow\""},
      {"limits.x = { requests = '1/s', priority = 'high' }", "matches none of interactive"},
      {"limits.x = { requests = '1/s', endpoint = 'chat' }", "\"/v1/chat/completions\""},
      {"limits.x = { requests = '1/s', endpoint = '/v1/embedding' }", "\"/v1/embeddings\""},
      {"upstreams.a.url = 'mock'\nlimits.x = { requests = '1/s', upstream = 'b' }", "none of a"},
      {"limits.\"a\\r\\nb\" = { requests = '1/s' }", "limits.\"a\\u000d\\u000ab\": a name is"},
      {"plans.p.limits.x = { requests = '1/s', per = 'global' }", "belongs under [limits]"},
      {"tenants.a.users.u.limits.x = { requests = '1/s', per = 'ip' }", "only be per \"user\""},
      {"tenants.a.anonymous = true\ntenants.b.anonymous = true", "a.toml:2: tenants.b.anonymous"},
      {"tenants.a.anonymous = 'yes'", "true or false"},
      {"tenants.a.keys.k = " + key + "\ntenants.b.keys.k = " + key, "same key as tenants.a.keys.k"},
      {"tenants.a.keys.k = {}", "needs sha256"},
      {"tenants.a.weight = 0", "at least 0.001"},
      {"tenants.a.boost = { factor = 2 }", "needs until"},
      {"[[tenants]]", "not a list"},
      {"queue.min_share = 0.6", "add up to 1.2"},
      {"queue.max_wait = 8", "with its unit"},
      {"queue.max_wait = 8s", "go in quotes"},
      {"queue.max_wait = \u201c8s\u201d", "curly quotes"},
      {"[models.gpt-4.1]", "goes in quotes: \"gpt-4.1\""},
      {"[models.gpt-4*]", "a pattern goes in quotes"},
      {"limits.x = { requests = '1/s',\n per = 'user' }", "stays on one line"},
      {"version\u00a0= 1", "no-break space"},
      {"\n\n[queue", "a.toml:3: "},
      {"\xff\xfev", "not in UTF-8"},
      {"{\n\"limits\": ,}", "a.toml:2: not valid JSON"},
      {"admin.listen = '0.0.0.0:8081'", "behind_tls_proxy"},
      {"admin.listen = '127.0.0.1:8080'", "cannot both listen"},
      {"gateway.tls_cert = 'a.pem'", "go together"},
      {"gateway.origins = ['example.org']", "not an origin"},
      {"upstreams.a.url = 'mock'\nupstreams.b.url = 'mock'", "goes to the upstream \"a\""},
      {"upstreams.a.models = ['x']", "needs url"},
  }));
  CAPTURE(text);
  CHECK_THAT(problemsIn(text), hasText(cause));
  CHECK_THAT(problemsIn(text), !hasText("\n"));
}

TEST_CASE("a number with a point is taken where it leaves no doubt") {
  const PolicyPtr policy =
      parsePolicy("queue.max_depth = 20.0\ntenants.a.weight = 2.000\nlimits.x.concurrency = 1e3");
  CHECK(policy->queue.maxDepth == 20);
  CHECK(policy->tenant("a")->weight == 2);
  CHECK(policy->limits.at(0).quota.amount == 1000);
}

TEST_CASE("an empty or endless file and an endless key are refused") {
  CHECK_THROWS_WITH(Document::load("/dev/zero"), "/dev/zero is over the limit of 64 MiB");
  const test::TempDir folder;
  CHECK_THROWS_WITH(Document::load(folder.write("a.toml", "# nothing\n")),
                    hasText("a.toml:1: the file is empty"));
  std::string key = "a";
  for (int i = 0; i < 200'000; ++i) key += ".a";
  CHECK(problemsIn("\n[" + key + "]") == "a.toml:2: a key has at most 200 parts");
}

TEST_CASE("a secret in the wrong place is not repeated in the message") {
  const auto* text = GENERATE("tenants.a.keys.k.sha256 = 'sk-hunter2'",
                              "upstreams.a = { url = 'mock', api_key_env = 'sk-hunter2' }",
                              "store.url = 'http://:hunter2@host'", "gateway.api_key = 'hunter2'");
  CHECK_THAT(problemsIn(text), hasText("a.toml:1: ") && !hasText("hunter2"));
}

TEST_CASE("a file saved on Windows gives the same config") {
  const Config clean = configOf(fullConfig());
  const Config saved =
      configOf("\xef\xbb\xbf" + boost::replace_all_copy(fullConfig(), "\n", "\r\n"));
  CHECK(saved.settings == clean.settings);
  CHECK(saved.tree == clean.tree);
}

TEST_CASE("an exported policy reads back the same, with clean numbers") {
  const Tree tree = configOf(fullConfig()).tree;
  for (const std::string& text : {toToml(tree), toJsonText(tree, JsonLayout::Indented)}) {
    CAPTURE(text);
    CHECK(diff(tree, configOf(text).tree).empty());
    CHECK_THAT(text, hasText("0.05") && !hasText("0.050") && !hasText("E0"));
  }
  CHECK_THAT(toToml(tree), hasText("\n[plans.pro.limits]\n"
                                   "user-rpm = { per = \"user\", requests = \"1000/min\" }\n"));
}

TEST_CASE("a setting in a policy tree is an error") {
  CHECK_THROWS_WITH(resolvePolicy(Document("gateway.listen = ':1'", "").tree()),
                    "gateway: is a setting, which is read from the config file at start");
}

TEST_CASE("further tables are validated with the rest of the file") {
  const Document document("[[steps]]\nat = '1s'\n[[steps]]\natt = '2s'\n", "s.toml");
  std::vector<Duration> times;
  const auto readSteps = [&](Table& top) {
    top.eachListed("steps",
                   [&](Table& step) { times.push_back(step.duration("at").value_or(0s)); });
  };
  CHECK_THROWS_WITH(readConfig(document, readSteps),
                    R"(s.toml:4: steps.1.att: unknown key; did you mean "at"?)");
  CHECK(times == std::vector<Duration>{1s, 0s});
}

TEST_CASE("the starter policy takes anyone and enforces nothing") {
  const Config config = starterConfig("http://127.0.0.1:8000");
  const Tenant& tenant = config.policy->tenants.at("default");
  CHECK(tenant.anonymous);
  for (const auto* limits : {&config.policy->limits, &tenant.limits}) {
    REQUIRE_FALSE(limits->empty());
    for (const Limit& limit : *limits) CHECK(limit.mode == Mode::Shadow);
  }
  CHECK(config.settings.gateway.listen.isLoopback());
}

}  // namespace sluice
