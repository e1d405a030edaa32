// A real gateway with 1,000 tenants, 100,000 users and 10,000 requests a second: what a watching
// console costs it, and how soon a change takes hold and shows.

#include <algorithm>

#include <fmt/format.h>

#include "base/file.hpp"
#include "bench/crowd.hpp"

using namespace sluice;
using namespace sluice::test;

namespace {

constexpr Duration kPhase = 3s;
constexpr int kRounds = 5;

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
  void run(Daemon& daemon, const Crowd& load) {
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

void measureWatching(Daemon& daemon, const Crowd& load) {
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

void measureWhatIf(const Daemon& daemon) {
  for (const auto& [target, body] : {std::pair("/v1/preview", "limits.gpu.concurrency = 5"),
                                     std::pair("/v1/suggest?limit=gpu", "")}) {
    const Time start = realNow();
    const Message reply = daemon.admin("POST", target, body);
    if (reply.status() != 200) throw Error(reply.body);
    fmt::print("{} takes {:.2f} s amid that traffic\n", target, toSeconds(realNow() - start));
  }
}

}  // namespace

int main() try {
  const InstantUpstream upstream;
  Daemon daemon(crowdedConfig(upstream.url));
  const Crowd load(daemon.port());
  std::this_thread::sleep_for(kPhase);
  fmt::print("The gateway's CPU, with 1,000 tenants and 100,000 users\n");
  measureWatching(daemon, load);
  measureChanges(daemon);
  fmt::print("Its memory peaked at {:.0f} MB\n", peakMegabytesOf(daemon.process().id()));
  measureWhatIf(daemon);
  fmt::print("and with those calls at {:.0f} MB\n", peakMegabytesOf(daemon.process().id()));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
