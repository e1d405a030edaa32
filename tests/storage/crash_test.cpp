// The real program, killed and starved of disk while it works.

#include <csignal>
#include <random>

#include <fmt/format.h>
#include <sys/resource.h>

#include "support/catch.hpp"
#include "support/http.hpp"
#include "support/process.hpp"

namespace sluice::storage {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::int64_t kMonthlyRequests = 1'000'000;

/// One config and state directory, and the gateway that runs on them now.
class Deployment {
public:
  Deployment() { start(); }

  void start() {
    const auto config = folder_.write("sluice.toml", fmt::format(R"(
      upstreams.main.url = "mock"
      mock.instant = true
      models."*".price = {{ input = 0, output = 100000 }}
      [tenants.acme]
      anonymous = true
      limits.monthly = {{ requests = "{}/month" }})",
                                                                 kMonthlyRequests));
    process_.emplace(
        std::vector<std::string>{test::programPath("sluiced"), "serve", "--config", config,
                                 "--state-dir", folder_.path() / "state", "--listen", "127.0.0.1:0",
                                 "--admin-listen", "127.0.0.1:0"},
        std::vector<std::string>{"SLUICE_ADMIN_TOKEN=a-token-for-this-test"});
    port_ = portAfter("listening on http://");
    adminPort_ = portAfter("admin API is on (?:http://)?");
  }

  /// Repeats `step` until it returns false, while another thread kills the gateway after `delay`.
  /// Then starts it again, and gives the moment of the kill.
  Clock::time_point crashDuring(const std::function<bool()>& step, Duration delay) {
    Clock::time_point killedAt;
    {
      const std::jthread killer([&, id = process_->id()] {
        std::this_thread::sleep_for(delay);
        killedAt = Clock::now();
        kill(id, SIGKILL);
      });
      try {
        while (step()) continue;
      } catch (const std::runtime_error& refusedConnection) {
        UNSCOPED_INFO(refusedConnection.what());
      }
    }
    REQUIRE(process_->wait() == 128 + SIGKILL);
    start();
    return killedAt;
  }

  /// It costs $0.10.
  test::Message complete() const {
    return test::exchange(port_, "POST", "/v1/completions", R"({"prompt":"hi","max_tokens":1})");
  }

  test::Message admin(std::string_view method, std::string_view target,
                      std::string_view body = {}) const {
    return test::exchange(adminPort_, method, target, body,
                          "Authorization: Bearer a-token-for-this-test\r\n");
  }

  test::Message editTenant(std::string_view fields) const {
    return admin("PATCH", "/v1/policy", fmt::format(R"({{"tenants":{{"acme":{}}}}})", fields));
  }

  void capFileSize(rlim_t bytes) const {
    const rlimit limit{bytes, RLIM_INFINITY};
    REQUIRE(prlimit(process_->id(), RLIMIT_FSIZE, &limit, nullptr) == 0);
  }

private:
  std::uint16_t portAfter(const std::string& words) {
    return static_cast<std::uint16_t>(std::stoi(process_->await(words + R"(127.0.0.1:(\d+)\D)")));
  }

  test::TempDir folder_;
  std::uint16_t port_ = 0;
  std::uint16_t adminPort_ = 0;
  std::optional<test::Process> process_;
};

std::int64_t requestsUsed(const test::Message& reply) {
  return kMonthlyRequests - std::stoll(reply.header("x-ratelimit-remaining-requests"));
}

std::int64_t revisionOf(const test::Message& reply) {
  return std::stoll(reply.header("etag").substr(1));
}

Duration randomDelay(std::mt19937& random, int fromMs, int toMs) {
  return std::uniform_int_distribution(fromMs, toMs)(random) * 1ms;
}

}  // namespace

TEST_CASE("every acknowledged revision survives kill -9") {
  std::mt19937 random(1);
  Deployment deployment;
  // Each edit sets the weight to the number that its revision gets.
  std::int64_t acknowledged = 1;
  const auto edit = [&] {
    const auto reply = deployment.editTenant(fmt::format(R"({{"weight":{}}})", acknowledged + 1));
    if (reply.status() == 200) acknowledged = revisionOf(reply);
    return reply.status() == 200;
  };
  for (int round = 0; round < 10; ++round) {
    REQUIRE(edit());
    deployment.crashDuring(edit, randomDelay(random, 1, 150));
    const test::Message policy = deployment.admin("GET", "/v1/policy");
    const std::int64_t stored = revisionOf(policy);
    CHECK(stored >= acknowledged);
    CHECK(stored <= acknowledged + 1);
    CHECK_THAT(policy.body, hasText(fmt::format(R"("weight":{})", stored)));
    CHECK_THAT(deployment.admin("GET", "/v1/revisions?limit=1").body,
               hasText(fmt::format(R"("number":{},)", stored)));
    acknowledged = stored;
  }
}

TEST_CASE("kill -9 costs a budget at most a second") {
  std::mt19937 random(2);
  Deployment deployment;
  std::vector<Duration> losses;
  for (int round = 0; round < 3; ++round) {
    std::map<std::int64_t, Clock::time_point> reachedAt;
    const auto spend = [&] {
      const test::Message reply = deployment.complete();
      if (reply.status() == 200) reachedAt[requestsUsed(reply)] = Clock::now();
      std::this_thread::sleep_for(5ms);
      return reply.status() == 200;
    };
    REQUIRE(spend());
    const auto killedAt = deployment.crashDuring(spend, randomDelay(random, 1300, 2000));
    const std::int64_t kept = requestsUsed(deployment.complete()) - 1;
    CHECK(kept <= reachedAt.rbegin()->first + 1);
    const auto firstLost = reachedAt.upper_bound(kept);
    const auto loss = firstLost == reachedAt.end() ? 0s : killedAt - firstLost->second;
    losses.push_back(std::chrono::round<Duration>(loss));
  }
  // The median, since a busy machine can stall any one write.
  std::ranges::sort(losses);
  CAPTURE(toSeconds(losses.back()));
  CHECK(losses[1] <= 1s);
}

TEST_CASE("a budget added mid-month starts from the month's spend, and keeps it") {
  Deployment deployment;
  for (int i = 0; i < 8; ++i) REQUIRE(deployment.complete().status() == 200);
  REQUIRE(deployment.editTenant(R"({"limits":{"budget":{"usd":"1/month"}}})").status() == 200);
  if (GENERATE(false, true)) deployment.crashDuring([] { return false; }, 0s);
  CHECK(deployment.complete().status() == 200);
  CHECK(deployment.complete().status() == 200);
  CHECK(deployment.complete().header("x-sluice-reason") == "budget");
}

TEST_CASE("with the disk full traffic goes on, edits fail with the cause, and the status says so") {
  Deployment deployment;
  const auto statusTellsOfIt = [&] {
    return deployment.admin("GET", "/v1/status").body.find("File too large") != std::string::npos;
  };
  deployment.capFileSize(1);
  for (int i = 0; i < 5; ++i) CHECK(deployment.complete().status() == 200);
  const test::Message refused = deployment.editTenant(R"({"weight":2})");
  CHECK(refused.status() == 503);
  CHECK_THAT(refused.body, hasText("File too large"));
  REQUIRE(test::eventually(statusTellsOfIt));
  CHECK(deployment.complete().status() == 200);

  deployment.capFileSize(RLIM_INFINITY);
  REQUIRE(test::eventually([&] { return !statusTellsOfIt(); }));
  CHECK(revisionOf(deployment.editTenant(R"({"weight":2})")) == 2);
  deployment.crashDuring([] { return false; }, 0s);
  CHECK(requestsUsed(deployment.complete()) == 7);
}

}  // namespace sluice::storage
