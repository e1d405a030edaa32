// The Engine alone: requests reserved and settled in a second of CPU, and memory for a user.

#include <ctime>
#include <deque>
#include <random>

#include <fmt/format.h>
#include <malloc.h>

#include "admission/engine.hpp"
#include "limits/memory_ledger.hpp"
#include "policy/config.hpp"
#include "support/policy.hpp"

using namespace sluice;

namespace {

constexpr Time kStart(1'800'000'000s);

struct Running final : Applicant {
  void onDecision(Ticket ticket, const Decision& decision) override {
    if (decision.verdict == Verdict::Admitted) tickets.push_back(ticket);
  }
  std::deque<Ticket> tickets;
};

struct Load {
  std::string_view name;
  unsigned tenants = 1;
  unsigned users = 5000;
  int queued = 0;
};

PolicyPtr fiveLimits(const Load& load) {
  std::string toml = fmt::format(R"(version = 1
    [queue]
    max_wait = "1h"
    max_depth = 100000
    [limits]
    gpu = {{ concurrency = {} }}
    [plans.all.limits]
    rpm = {{ requests = "1000000000/min" }}
    tpm = {{ tokens = "1000000000000/min" }}
    user-rpm = {{ per = "user", requests = "100000/day", algorithm = "token-bucket" }}
    user-tpm = {{ per = "user", tokens = "100000000/day", algorithm = "token-bucket" }}
  )",
                                 load.queued > 0 ? 100 : 1000);
  for (unsigned i = 0; i < load.tenants; ++i) toml += fmt::format("[tenants.t{}]\nplan='all'\n", i);
  return parsePolicy(toml);
}

double cpuSeconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

void measureSpeed(const Load& load) {
  MemoryLedger ledger;
  Time now = kStart;
  Engine engine(fiveLimits(load), ledger, now);
  std::vector<std::string> tenants;
  for (unsigned i = 0; i < load.tenants; ++i) tenants.push_back(fmt::format("t{}", i));

  Running running;
  std::minstd_rand random(1);
  Request request{.model = "gpt-4o", .inputTokens = 200, .maxOutput = 400};
  const auto submit = [&] {
    const auto user = random() % load.users;
    request.tenant = tenants[user % load.tenants];
    request.user = fmt::format_int(user).c_str();
    engine.submit(request, running, now += 10us);
  };
  for (int i = 0; i < 100 + load.queued; ++i) submit();

  constexpr int kRequests = 2'000'000;
  const double start = cpuSeconds();
  for (int i = 0; i < kRequests; ++i) {
    submit();
    const Ticket oldest = running.tickets.at(0);
    running.tickets.pop_front();
    engine.settle(oldest, {.usage = Usage{200, 100}}, now);
  }
  fmt::print("{:<34}{:>6.2f} million a second\n", load.name,
             kRequests / (cpuSeconds() - start) / 1e6);
}

/// The worst of many sizes, since a hash table's slack depends on when it last grew.
void measureMemory() {
  const auto heap = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  MemoryLedger ledger;
  Engine engine(fiveLimits({}), ledger, kStart);
  Running running;
  const double before = heap();
  double worst = 0;
  double last = 0;
  for (int users = 1; users <= 1'000'000; ++users) {
    engine.submit({.tenant = "t0", .user = fmt::format("user-{}", users), .inputTokens = 200},
                  running, kStart);
    engine.settle(running.tickets.at(0), {}, kStart);
    running.tickets.clear();
    if (users % 10'000 == 0) worst = std::max(worst, last = (heap() - before) / users);
  }
  fmt::print("A user with two token buckets: {:.0f} bytes at a million, {:.0f} at worst\n", last,
             worst);
}

}  // namespace

int main() try {
  fmt::print("The engine alone, five limits, reserve and settle\n");
  measureSpeed({.name = "5,000 users"});
  measureSpeed({.name = "1,000 tenants", .tenants = 1000});
  measureSpeed({.name = "a million users", .users = 1'000'000});
  measureSpeed({.name = "10,000 queued", .queued = 10'000});
  measureSpeed({.name = "10,000 queued by 1,000 tenants", .tenants = 1000, .queued = 10'000});
  measureMemory();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
