// What telemetry adds to the Engine: for each request, for each second, and in memory.

#include <ctime>
#include <deque>
#include <random>

#include <fmt/format.h>
#include <malloc.h>

#include "json/described.hpp"
#include "limits/memory_ledger.hpp"
#include "policy/config.hpp"
#include "support/policy.hpp"
#include "telemetry/telemetry.hpp"

using namespace sluice;

namespace {

constexpr Time kStart(1'800'000'000s);
constexpr unsigned kUsers = 100'000;

template <class Work>
double cpuSecondsEach(int times, Work work) {
  const auto start = std::clock();
  for (int i = 0; i < times; ++i) work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / times;
}

double heapMegabytes() {
  return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd) / 1e6;
}

PolicyPtr policyOf(unsigned tenants) {
  std::string toml = R"(version = 1
    limits.gpu = { concurrency = 1000 }
    [plans.all.limits]
    rpm = { requests = "100M/min" }
    tpm = { tokens = "100000M/min" }
    user-rpm = { per = "user", requests = "1000/min" }
    user-tpm = { per = "user", tokens = "1M/min" }
  )";
  for (unsigned i = 0; i < tenants; ++i) toml += fmt::format("[tenants.t{}]\nplan = 'all'\n", i);
  return parsePolicy(toml);
}

/// An Engine with a hundred requests running, at 10,000 a second of virtual time.
struct Traffic final : Applicant {
  explicit Traffic(unsigned count) : tenants(count), engine(policyOf(count), ledger, kStart) {}

  void onDecision(Ticket ticket, const Decision&) override { running.push_back(ticket); }

  void step() {
    const auto user = random() % kUsers;
    request.tenant.assign("t").append(fmt::format_int(user % tenants).c_str());
    request.user = fmt::format_int(user).c_str();
    engine.submit(request, *this, now += 100us);
    if (running.size() <= 100) return;
    engine.settle(running.front(), {.usage = Usage{200, 100}}, now);
    running.pop_front();
  }

  unsigned tenants;
  MemoryLedger ledger;
  Engine engine;
  Time now = kStart;
  std::minstd_rand random{1};
  std::deque<Ticket> running;
  Request request{.key = "web",
                  .address = "10.1.2.3",
                  .model = "gpt-4o",
                  .upstream = "main",
                  .inputTokens = 200,
                  .maxOutput = 400};
};

void measure(unsigned tenants) {
  constexpr int kRequests = 400'000;
  Traffic traffic(tenants);
  const auto step = [&] { traffic.step(); };
  cpuSecondsEach(kRequests, step);
  const double alone = cpuSecondsEach(kRequests, step);
  for (const Ticket ticket : std::exchange(traffic.running, {}))
    traffic.engine.settle(ticket, {}, traffic.now);

  const double heapBefore = heapMegabytes();
  telemetry::Telemetry watch(traffic.now);
  traffic.engine.addObserver(watch);
  cpuSecondsEach(kRequests, step);
  const double watched = cpuSecondsEach(kRequests, step);
  fmt::print("{} tenants\n  {:<28}{:8.0f} ns (the Engine alone: {:.0f})\n", tenants,
             "added to a request", (watched - alone) * 1e9, alone * 1e9);

  EngineStatus status;
  const auto report = [&](std::string_view what, auto work) {
    constexpr int kTimes = 10;
    double sum = 0;
    for (int i = 0; i < kTimes; ++i) {
      cpuSecondsEach(10'000, step);  // a second of traffic, which also empties the caches
      sum += cpuSecondsEach(1, work);
    }
    fmt::print("  {:<28}{:8.2f} ms\n", what, sum / kTimes * 1e3);
  };
  // A tick that comes a day late fills every chart, as a day of running would.
  watch.tick(traffic.engine.status(traffic.now), traffic.now += 25h);
  telemetry::Snapshot snapshot;
  report("the Engine's status", [&] { status = traffic.engine.status(traffic.now); });
  report("a tick", [&] { watch.tick(status, traffic.now); });
  report("a snapshot", [&] { snapshot = watch.snapshot(status, traffic.now); });
  report("its event", [&] { toJson(snapshot, JsonStyle::Sparse); });
  report("a tenant's details", [&] { toJson(watch.detail(status, "t0", traffic.now)()); });
  report("a chart", [&] { toJson(watch.series("t0", telemetry::Range::FiveMinutes)); });
  for (const char* filter : {"", "tenant:t0 outcome:refused"}) {
    report(*filter == 0 ? "200 decisions" : "a search that finds none",
           [&] { toJson(watch.decisions(telemetry::DecisionFilter(filter), 200, traffic.now)()); });
  }
  report("metrics", [&] { renderMetrics(snapshot, watch.totals()); });
  fmt::print("  {:<28}{:8.0f} MB\n", "memory, with everything full", heapMegabytes() - heapBefore);
}

}  // namespace

int main() try {
  fmt::print("Telemetry, in CPU time: five limits, 100,000 users\n");
  for (const unsigned tenants : {10U, 1000U}) measure(tenants);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
