// The real program, killed and starved of disk while it works.

#include <csignal>
#include <random>

#include <fmt/format.h>
#include <sys/resource.h>

#include "support/catch.hpp"
#include "support/daemon.hpp"

namespace sluice::storage {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::int64_t kMonthlyRequests = 1'000'000;

class Deployment : public test::Daemon {
public:
  Deployment()
      : Daemon(fmt::format(R"(
          upstreams.main.url = "mock"
          mock.instant = true
          models."*".price = {{ input = 0, output = 100000 }}
          [tenants.acme]
          anonymous = true
          limits.monthly = {{ requests = "{}/month" }})",
                           kMonthlyRequests)) {}

  /// Repeats `step` until it returns false, while another thread kills the gateway after `delay`.
  /// Then starts it again, and gives the moment of the kill.
  Clock::time_point crashDuring(const std::function<bool()>& step, Duration delay) {
    Clock::time_point killedAt;
    {
      const std::jthread killer([&, id = process().id()] {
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
    REQUIRE(process().wait() == 128 + SIGKILL);
    restart();
    return killedAt;
  }

  test::Message spendTenCents() const { return complete({}, R"({"prompt":"hi","max_tokens":1})"); }

  test::Message editTenant(std::string_view fields) const {
    return admin("PATCH", "/v1/policy", fmt::format(R"({{"tenants":{{"acme":{}}}}})", fields));
  }

  void capFileSize(rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    REQUIRE(prlimit(process().id(), RLIMIT_FSIZE, &limit, nullptr) == 0);
  }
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
      const test::Message reply = deployment.spendTenCents();
      if (reply.status() == 200) reachedAt[requestsUsed(reply)] = Clock::now();
      std::this_thread::sleep_for(5ms);
      return reply.status() == 200;
    };
    REQUIRE(spend());
    const auto killedAt = deployment.crashDuring(spend, randomDelay(random, 1300, 2000));
    const std::int64_t kept = requestsUsed(deployment.spendTenCents()) - 1;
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
  for (int i = 0; i < 8; ++i) REQUIRE(deployment.spendTenCents().status() == 200);
  REQUIRE(deployment.editTenant(R"({"limits":{"budget":{"usd":"1/month"}}})").status() == 200);
  if (GENERATE(false, true)) deployment.restart();
  CHECK(deployment.spendTenCents().status() == 200);
  CHECK(deployment.spendTenCents().status() == 200);
  CHECK(deployment.spendTenCents().header("x-sluice-reason") == "budget");
}

TEST_CASE("with the disk full traffic goes on, edits fail with the cause, and the status says so") {
  Deployment deployment;
  const auto statusTellsOfIt = [&] {
    return deployment.admin("GET", "/v1/status").body.find("File too large") != std::string::npos;
  };
  deployment.capFileSize(1);
  for (int i = 0; i < 5; ++i) CHECK(deployment.spendTenCents().status() == 200);
  const test::Message refused = deployment.editTenant(R"({"weight":2})");
  CHECK(refused.status() == 503);
  CHECK_THAT(refused.body, hasText("File too large"));
  REQUIRE(test::eventually(statusTellsOfIt));
  CHECK(deployment.spendTenCents().status() == 200);

  deployment.capFileSize(RLIM_INFINITY);
  REQUIRE(test::eventually([&] { return !statusTellsOfIt(); }));
  CHECK(revisionOf(deployment.editTenant(R"({"weight":2})")) == 2);
  deployment.restart();
  CHECK(requestsUsed(deployment.spendTenCents()) == 7);
}

}  // namespace sluice::storage
