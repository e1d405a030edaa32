#include "redis/support/replicas.hpp"

#include <fmt/format.h>

namespace sluice::test {

CountingUpstream::CountingUpstream(Duration delay)
    : server_([this, delay](Wire& wire, const Message& request) {
        const int now = ++running;
        for (int most = peak; most < now && !peak.compare_exchange_weak(most, now);) {
        }
        std::this_thread::sleep_for(delay);
        const bool isHeld = request.body.find("\"held\"") != std::string::npos;
        while (isHeld && !isReleased_) std::this_thread::sleep_for(1ms);
        --running;
        wire.send(replyText(200, R"({"usage":{"prompt_tokens":4,"completion_tokens":6}})",
                            "Content-Type: application/json\r\n"));
      }) {}

Replicas::Replicas(const std::string& store, const std::string& policy, Duration delay)
    : upstream(delay),
      config(
          fmt::format("[store]\n{}\n[upstreams.main]\nurl = \"{}\"\n[queue]\nmax_wait = \"25s\"\n"
                      "{}\n[tenants.all]\nanonymous = true\n",
                      store, upstream.url(), policy)) {}

Daemon& Replicas::add(const std::string& storeUrl, const Environment& more) {
  Environment environment = kTokens;
  environment.insert(environment.end(), more.begin(), more.end());
  return all.emplace_back(config, std::vector<std::string>{"--store", storeUrl}, environment);
}

void Replicas::fillUp(const std::string& storeUrl, std::size_t count) {
  while (all.size() < count) add(storeUrl);
  const auto knowsAll = [count](const telemetry::Snapshot& snapshot) {
    return snapshot.gateway.store && snapshot.gateway.store->replicas.size() == count;
  };
  if (!allShow(knowsAll))
    throw std::runtime_error("no fleet formed:\n" + all[0].process().output());
}

bool Replicas::allShow(const std::function<bool(const telemetry::Snapshot&)>& condition) {
  return std::ranges::all_of(all, [&](const Daemon& replica) {
    return eventually([&] {
      if (condition(replica.ask(admin::calls::status()))) return true;
      std::this_thread::sleep_for(40ms);
      return false;
    });
  });
}

Message requestModel(const Daemon& replica, std::string_view model, std::string_view headers) {
  return replica.complete(headers,
                          fmt::format(R"({{"model":"{}","prompt":"hi","max_tokens":49}})", model));
}

std::int64_t usedOf(const telemetry::Snapshot& snapshot, std::string_view limit) {
  for (const telemetry::LimitView& view : snapshot.limits) {
    if (view.level.limit == limit) return view.level.size - view.level.available;
  }
  throw std::runtime_error(fmt::format("there is no limit {}", limit));
}

bool storeIsDown(const telemetry::Snapshot& snapshot) {
  return snapshot.gateway.store && snapshot.gateway.store->downSince;
}

Load::Load(Replicas& replicas, int clientsEach) {
  for (const Daemon& replica : replicas.all) {
    Seen& own = seen.emplace_back();
    for (int i = 0; i < clientsEach; ++i) {
      clients_.emplace_back([this, &replica, &own] { work(replica, own); });
    }
  }
}

void Load::work(const Daemon& replica, Seen& own) {
  for (int turn = 0; !isStopping_; ++turn) {
    const bool isScarce = wantsScarce_ && turn % 2 == 0;
    Count& count = isScarce ? own.scarce : own.plain;
    int status = 0;
    try {
      status = requestModel(replica, isScarce ? "scarce" : "plain").status();
    } catch (const std::exception&) {
      status = 0;
    }
    ++(status == 200 ? count.admitted : status == 429 ? count.limited : faults);
    if (status != 200) std::this_thread::sleep_for(5ms);
  }
}

void Load::stop() {
  isStopping_ = true;
  clients_.clear();
}

int Load::admitted(Count Seen::* model) const {
  int sum = 0;
  for (const Seen& own : seen) sum += (own.*model).admitted;
  return sum;
}

bool Load::goesOn() const {
  std::vector<int> wanted;
  for (const Seen& own : seen) wanted.push_back(own.plain.admitted + 8);
  return eventually([&] {
    return std::ranges::equal(
        seen, wanted, [](const Seen& own, int least) { return own.plain.admitted >= least; });
  });
}

}  // namespace sluice::test
