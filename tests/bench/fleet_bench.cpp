// How soon things cross a fleet of real gateways under the default [store] settings.

#include <csignal>
#include <future>

#include <fmt/format.h>

#include "redis/support/replicas.hpp"

namespace sluice::test {
namespace {

constexpr int kRounds = 10;

void await(const std::function<bool()>& condition) {
  if (!eventually(condition)) throw Error("the fleet did not get there");
}

Duration timeOf(const std::function<void()>& work) {
  const Time start = realNow();
  work();
  return realNow() - start;
}

void print(std::string_view what, std::vector<Duration> times) {
  std::ranges::sort(times);
  fmt::print("{:<58} median {:>5.0f} ms, longest {:>5.0f} ms\n", what,
             toSeconds(times[times.size() / 2]) * 1e3, toSeconds(times.back()) * 1e3);
}

/// From a client's leaving one replica until the reply to a request queued on another.
Duration handOver(Replicas& replicas, int round) {
  const int running = replicas.upstream.running;
  Wire holder(replicas[0].port());
  holder.send(requestText("POST", "/v1/completions", R"({"model":"held","prompt":"hi"})"));
  await([&] { return replicas.upstream.running > running; });
  auto queued = std::async(std::launch::async, [&] { return requestModel(replicas[1], "m"); });
  std::this_thread::sleep_for(100ms + round * 3ms);
  return timeOf([&] {
    holder.close();
    if (queued.get().status() != 200) throw Error("the queued request was refused");
  });
}

Duration spreadKey(Replicas& replicas, int round) {
  std::this_thread::sleep_for(round * 23ms);
  const auto made =
      replicas[0].ask(admin::calls::command({control::MakeKey{"acme", std::to_string(round)}}));
  return timeOf([&] {
    for (const Daemon& replica : replicas.all) {
      await([&] { return requestModel(replica, "m", bearer(made.key)).status() == 200; });
    }
  });
}

Duration reseed(const RedisServer& redis, int round) {
  const auto fields = [&](std::string_view name) {
    return redis.run({"HLEN", redis.target().key(name)}).integer;
  };
  std::this_thread::sleep_for(1100ms + round * 50ms);
  const auto before = std::pair(fields("ledger"), fields("policy"));
  redis.run({"FLUSHALL"});
  return timeOf(
      [&] { await([&] { return std::pair(fields("ledger"), fields("policy")) == before; }); });
}

void report() {
  RedisServer redis;
  Replicas replicas("", R"([limits]
                           slots = { concurrency = 1 }
                           quota = { requests = "1M/month" }
                           [tenants.acme])",
                    0s);
  replicas.fillUp(redis.url());
  const auto repeat = [](int rounds, const std::function<Duration(int)>& measure) {
    std::vector<Duration> times;
    times.reserve(static_cast<std::size_t>(rounds));
    for (int round = 0; round < rounds; ++round) times.push_back(measure(round));
    return times;
  };
  print("a slot freed on one replica serves a request on another",
        repeat(kRounds, [&](int round) { return handOver(replicas, round); }));
  print("a new key works on all three",
        repeat(kRounds, [&](int round) { return spreadKey(replicas, round); }));
  print("an emptied Redis has the policy and balances back",
        repeat(kRounds / 2, [&](int round) { return reseed(redis, round); }));

  std::this_thread::sleep_for(1500ms);
  redis.signal(SIGSTOP);
  print("20 requests in a row, from when Redis falls silent",
        repeat(20, [&](int) { return timeOf([&] { requestModel(replicas[2], "m"); }); }));
}

}  // namespace
}  // namespace sluice::test

int main() try { sluice::test::report(); } catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
