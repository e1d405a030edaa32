// A real gateway with 1,000 tenants, 100,000 users and 10,000 requests a second: what a watching
// console costs it, and how soon a change takes hold and shows.

#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "base/text.hpp"
#include "gateway/admin/worker.hpp"
#include "net/http_client.hpp"
#include "policy/keys.hpp"
#include "support/daemon.hpp"

using namespace sluice;
using namespace sluice::test;

namespace {

constexpr unsigned kTenants = 1000;
constexpr unsigned kUsers = 100'000;
constexpr Duration kGap = 100us;
constexpr Duration kPhase = 3s;
constexpr int kRounds = 5;

std::string configFor(const std::string& upstream) {
  std::string toml = fmt::format(R"(upstreams.main.url = "{}"
    limits.gpu = {{ concurrency = 2000 }}
    [plans.all.limits]
    rpm = {{ requests = "6000/min" }}
    tpm = {{ tokens = "10M/min" }}
    user-rpm = {{ per = "user", requests = "30/min" }}
    user-tpm = {{ per = "user", tokens = "20k/min" }}
  )",
                                 upstream);
  for (unsigned i = 0; i < kTenants; ++i) {
    toml += fmt::format("[tenants.t{}]\nplan = 'all'\nkeys.web.sha256 = '{}'\n", i,
                        sha256Hex(fmt::format("key-{}", i)));
  }
  return toml;
}

/// Sends requests at a steady rate, as far as the machine keeps up.
class Load {
public:
  explicit Load(std::uint16_t port)
      : client_(worker_.loop(), parseUpstreamUrl(fmt::format("http://127.0.0.1:{}", port))) {
    worker_.loop().post([this] { send(); });
    worker_.start();
  }
  ~Load() { worker_.stop(); }

  std::int64_t answered() const { return answered_; }

private:
  void send() {
    const Time now = realNow();
    for (due_ = std::max(due_, now - 100ms); due_ < now && open_ < 200; due_ += kGap) {
      const auto user = random_() % kUsers;
      const auto body = fmt::format(
          R"({{"model":"m","user":"u{}","max_tokens":20,"messages":[{{"role":"user","content":"{}"}}]}})",
          user, prompt_);
      ++open_;
      client_.fetch(
          {"POST", "/v1/chat/completions", bearer(fmt::format("key-{}", user % kTenants)), body},
          kPatience, [this](const net::FetchResult& result) {
            --open_;
            if (result.response.status == 200) ++answered_;
          });
    }
    worker_.loop().after(1ms, [this] { send(); });
  }

  admin::Worker worker_;
  net::HttpClient client_;
  std::string prompt_ = [] {
    std::string text;
    for (int i = 0; i < 20; ++i) text += "When is the last day to apply for it? ";
    return text;
  }();
  std::minstd_rand random_{1};
  Time due_ = realNow();
  int open_ = 0;
  std::atomic<std::int64_t> answered_ = 0;
};

Wire subscribe(const Daemon& daemon) {
  Wire wire(daemon.adminPort());
  wire.send(requestText("GET", admin::kEventsPath, "", bearer("viewer-secret")));
  wire.readHead();
  return wire;
}

/// Takes the events, and each second asks for a chart and a tenant's details, as the window does.
class Console {
public:
  explicit Console(const Daemon& daemon)
      : wire_(subscribe(daemon)),
        reader_([this] { read(); }),
        poller_([&](const std::stop_token& stop) {
          for (; !stop.stop_requested(); std::this_thread::sleep_for(1s)) {
            daemon.carry(admin::calls::series(telemetry::Range::FiveMinutes).request);
            daemon.carry(admin::calls::tenant("t7").request);
          }
        }) {}
  ~Console() { wire_.interrupt(); }

  std::int64_t revision() const { return revision_; }

private:
  void read() {
    while (const auto event = wire_.readChunk()) {
      revision_ = admin::readSnapshot(event->substr(event->find('{'))).revision;
    }
  }

  Wire wire_;
  std::atomic<std::int64_t> revision_ = 0;
  std::jthread reader_;
  std::jthread poller_;
};

double cpuSecondsOf(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) {
    throw Error("the gateway has gone");
  }
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double peakMegabytesOf(pid_t process) {
  const auto status = readFile(fmt::format("/proc/{}/status", process));
  return std::stod(status.substr(status.find("VmHWM:") + 6)) * 1024 / 1e6;
}

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

struct Phases {
  void run(Daemon& daemon, const Load& load) {
    const double cpu = cpuSecondsOf(daemon.process().id());
    const auto before = load.answered();
    std::this_thread::sleep_for(kPhase);
    const auto answered = static_cast<double>(load.answered() - before);
    micros.push_back((cpuSecondsOf(daemon.process().id()) - cpu) / answered * 1e6);
    rates.push_back(answered / toSeconds(kPhase));
  }

  void print(std::string_view name, const Phases& base) const {
    fmt::print("{:<20}{:6.0f} requests/s  {:5.1f} µs each ({:.1f} to {:.1f})  {:+.1f}%\n", name,
               medianOf(rates), medianOf(micros), std::ranges::min(micros),
               std::ranges::max(micros), (medianOf(micros) / medianOf(base.micros) - 1) * 100);
  }

  std::vector<double> micros;
  std::vector<double> rates;
};

void measureWatching(Daemon& daemon, const Load& load) {
  Phases alone;
  Phases watched;
  Phases stalled;
  for (int round = 0; round < kRounds; ++round) {
    alone.run(daemon, load);
    {
      const Console console(daemon);
      watched.run(daemon, load);
    }
    {
      const Wire unread = subscribe(daemon);
      stalled.run(daemon, load);
    }
    std::this_thread::sleep_for(1s);  // the gateway notices at its next event
  }
  alone.print("no console", alone);
  watched.print("a watching console", alone);
  stalled.print("a stalled console", alone);
}

void measureChanges(const Daemon& daemon) {
  const Console console(daemon);
  std::vector<double> inForce;
  std::vector<double> shown;
  for (int weight = 2; weight < 13; ++weight) {
    std::this_thread::sleep_for(330ms);
    const Time start = realNow();
    const auto change =
        admin::calls::command({control::Patch{patchAt({"tenants", "t7", "weight"}, weight)}});
    const auto revision = daemon.ask(change).revision;
    inForce.push_back(toSeconds(realNow() - start) * 1e3);
    if (!eventually([&] { return console.revision() == revision; })) throw Error("no event came");
    shown.push_back(toSeconds(realNow() - start) * 1e3);
  }
  fmt::print(
      "A change is stored and in force after {:.0f} ms (at most {:.0f}), and has reached a "
      "console after {:.0f} ms (at most {:.0f})\n",
      medianOf(inForce), std::ranges::max(inForce), medianOf(shown), std::ranges::max(shown));
}

void measureCalls(const Daemon& daemon) {
  const auto time = [&](const char* method, const char* target, std::string_view body = {}) {
    const Time start = realNow();
    const Message reply = daemon.admin(method, target, body);
    if (reply.status() != 200) throw Error(reply.body);
    fmt::print("{:<5}{:<36}{:7.1f} ms {:7} kB\n", method, target,
               toSeconds(realNow() - start) * 1e3, reply.body.size() / 1000);
  };
  for (const char* target : {"/v1/status", "/v1/tenants/t7", "/v1/series", "/v1/decisions",
                             "/v1/policy", "/v1/revisions", "/v1/usage", "/metrics"}) {
    time("GET", target);
  }
  time("POST", "/v1/preview", "limits.gpu.concurrency = 5");
  time("POST", "/v1/suggest?limit=gpu");
}

}  // namespace

int main() try {
  Process upstream({programPath("sluiced"), "mock", "--instant", "--listen", "127.0.0.1:0"});
  Daemon daemon(configFor(upstream.await(R"((http://\S+)\n)")));
  const Load load(daemon.port());
  std::this_thread::sleep_for(kPhase);
  fmt::print("The gateway's CPU, with 1,000 tenants and 100,000 users\n");
  measureWatching(daemon, load);
  measureChanges(daemon);
  fmt::print("Its memory peaked at {:.0f} MB\n", peakMegabytesOf(daemon.process().id()));
  measureCalls(daemon);
  fmt::print("and with those calls at {:.0f} MB\n", peakMegabytesOf(daemon.process().id()));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
