// How many five-limit decisions a second of Redis's CPU makes: through the ledger, and through a
// plain script that is called once for each request. It starts a server of its own.

#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "base/error.hpp"
#include "redis/redis_ledger.hpp"
#include "redis/support/server.hpp"

namespace sluice {
namespace {

/// The fewer balances the requests of a batch have in common, the less batching saves.
struct Crowd {
  std::size_t tenants;
  std::size_t usersEach;
};

constexpr std::int64_t kTokens = 1000;
constexpr std::size_t kDecisions = 40'000;

/// Token buckets in floating point, all or nothing, as gateways commonly write them.
constexpr std::string_view kPlainScript = R"(
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6
local left = {}
for i, key in ipairs(KEYS) do
  local size, rate, need = tonumber(ARGV[3 * i - 2]), tonumber(ARGV[3 * i - 1]), tonumber(ARGV[3 * i])
  local bucket = redis.call('HMGET', key, 'tokens', 'at')
  left[i] = math.min(size, (tonumber(bucket[1]) or size) + (now - (tonumber(bucket[2]) or now)) * rate) - need
  if left[i] < 0 then return { 0, i } end
end
for i, key in ipairs(KEYS) do
  redis.call('HSET', key, 'tokens', left[i], 'at', now)
  redis.call('EXPIRE', key, 3600)
end
return { 1, unpack(left) }
)";

struct Limits {
  /// One limit per global, and for each tenant two of its own and two per user. They refill slowly
  /// and never refuse, so every decision reads and writes all five.
  Limits(const Crowd& given, bool everyAlgorithm) : crowd(given) {
    const auto add = [&](std::string tenant, Unit unit, Per per, Algorithm algorithm) {
      if (!everyAlgorithm) algorithm = Algorithm::TokenBucket;
      Quota quota{algorithm, 1'000'000'000, 1h, 1'000'000'000};
      if (algorithm == Algorithm::TokenBucket) quota.amount = 1000;
      if (algorithm == Algorithm::Held) quota.period = 0s;
      books.push_back({{std::move(tenant), "limit", unit, per}, books.size(), quota});
    };
    add("", everyAlgorithm ? Unit::Concurrency : Unit::Requests, Per::Global, Algorithm::Held);
    for (std::size_t i = 0; i < crowd.tenants; ++i) {
      add(std::to_string(i), Unit::Requests, Per::Tenant, Algorithm::SlidingCounter);
      add(std::to_string(i), Unit::Tokens, Per::Tenant, Algorithm::Calendar);
      add(std::to_string(i), Unit::Requests, Per::User, Algorithm::SlidingLog);
      add(std::to_string(i), Unit::Tokens, Per::User, Algorithm::TokenBucket);
    }
  }

  std::vector<Line> nextRequest() {
    const std::size_t first = 1 + 4 * (random() % crowd.tenants);
    const Subject user = 1 + random() % crowd.usersEach;
    std::vector<Line> lines;
    for (const std::size_t i : {std::size_t{0}, first, first + 1, first + 2, first + 3}) {
      const BookName& name = books[i].name;
      const std::int64_t need = countsRequests(name.unit) ? 1 : kTokens;
      lines.push_back({&books[i], name.per == Per::User ? user : kEveryone, Role::Refuse, need,
                       (need + 1) / 2});
    }
    return lines;
  }

  Crowd crowd;
  std::vector<Book> books;
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
};

/// Keeps some number of decisions under way, and measures them.
class Run {
public:
  Run(const test::RedisServer& redis, std::size_t decisions) : redis_(redis), wanted_(decisions) {
    redis_.run({"FLUSHALL"});
    cpuBefore_ = cpuSeconds();
  }

  bool wantsMore() { return begun_++ < wanted_; }

  void onDecision(bool passed, Time askedAt) {
    if (!passed) throw Error("a decision failed or was refused, so the figures would be wrong");
    waits_.push_back(loop.now() - askedAt);
    if (waits_.size() == wanted_) loop.stop();
  }

  double perCpuSecond() const { return static_cast<double>(wanted_) / (cpuSeconds() - cpuBefore_); }

  std::int64_t microsAt(double rank) {
    std::ranges::sort(waits_);
    return waits_[static_cast<std::size_t>(rank * static_cast<double>(wanted_))].count();
  }

  net::Loop loop;

private:
  double cpuSeconds() const {
    return std::stod(redis_.info("used_cpu_user")) + std::stod(redis_.info("used_cpu_sys"));
  }

  const test::RedisServer& redis_;
  std::size_t wanted_;
  std::size_t begun_ = 0;
  double cpuBefore_;
  std::vector<Duration> waits_;
};

/// Its calls are pipelined on one connection, which is the cheapest way for Redis to get them.
void runPlain(Run& run, const test::RedisServer& redis, const Crowd& crowd, std::size_t atOnce) {
  const std::string sha = redis.run({"SCRIPT", "LOAD", kPlainScript}).text;
  Limits limits(crowd, false);
  redis::Connection connection(run.loop, {"127.0.0.1", redis.port()}, {}, {});
  const std::function<void()> ask = [&] {
    if (!run.wantsMore()) return;
    const std::vector<Line> lines = limits.nextRequest();
    std::vector<std::string> words{"EVALSHA", sha, "5"};
    for (const Line& line : lines)
      words.push_back(fmt::format("{}:{}", line.book->index, line.subject));
    for (const Line& line : lines) {
      words.insert(words.end(), {"1000000000", "0.2777", std::to_string(line.need)});
    }
    connection.send({words.begin(), words.end()}, kNever,
                    [&, askedAt = run.loop.now()](const redis::Reply& reply) {
                      run.onDecision(reply.ok() && reply.items.at(0).integer == 1, askedAt);
                      ask();
                    });
  };
  for (std::size_t i = 0; i < atOnce; ++i) ask();
  run.loop.run();
}

/// With `wholeRequests`, the limits use every algorithm and each request is settled too.
void runLedger(Run& run, const test::RedisServer& redis, const Crowd& crowd, std::size_t atOnce,
               bool wholeRequests) {
  struct Asked : Reservation {
    Time at;
  };
  Limits limits(crowd, wholeRequests);
  redis::RedisLedger ledger(run.loop, redis.target(),
                            {.onFailure = OnFailure::Deny, .timeout = 30s});
  const auto ask = [&](Asked& asked) {
    if (!run.wantsMore()) return;
    asked.lines = limits.nextRequest();
    asked.at = run.loop.now();
    ledger.reserve(asked, asked.at);
  };
  ledger.onAnswers = [&] {
    while (auto* asked = static_cast<Asked*>(ledger.nextAnswer())) {
      run.onDecision(std::ranges::all_of(asked->lines, &Line::taken), asked->at);
      if (wholeRequests) ledger.settle(*asked, run.loop.now());
      ask(*asked);
    }
  };
  std::vector<Asked> requests(atOnce);
  std::ranges::for_each(requests, ask);
  run.loop.run();
}

void report(const test::RedisServer& redis, const Crowd& crowd) {
  fmt::print("Redis {}: five limits a decision, {} tenants of {} users, for a second of its CPU\n",
             redis.info("redis_version"), crowd.tenants, crowd.usersEach);
  fmt::print("{:>8} {:>13} {:>9} {:>6} {:>16}\n", "at once", "plain script", "ledger", "ratio",
             "whole requests");
  for (const std::size_t atOnce : {1U, 32U, 256U}) {
    const std::size_t decisions = atOnce == 1 ? kDecisions / 10 : kDecisions;
    Run plain(redis, decisions);
    runPlain(plain, redis, crowd, atOnce);
    const double plainRate = plain.perCpuSecond();
    Run batched(redis, decisions);
    runLedger(batched, redis, crowd, atOnce, false);
    const double rate = batched.perCpuSecond();
    Run whole(redis, decisions);
    runLedger(whole, redis, crowd, atOnce, true);
    fmt::print("{:>8} {:>13.0f} {:>9.0f} {:>6.1f} {:>16.0f}", atOnce, plainRate, rate,
               rate / plainRate, whole.perCpuSecond());
    if (atOnce == 1) {
      fmt::print("   a decision takes {} us at the median, {} us at p99", batched.microsAt(0.5),
                 batched.microsAt(0.99));
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace sluice

int main() try {
  const sluice::test::RedisServer redis;
  sluice::report(redis, {.tenants = 2, .usersEach = 25});
  sluice::report(redis, {.tenants = 20, .usersEach = 500});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
