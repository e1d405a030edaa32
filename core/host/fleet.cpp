#include "host/fleet.hpp"

#include <array>

#include <fmt/format.h>
#include <unistd.h>

#include "base/file.hpp"
#include "host/log.hpp"
#include "json/described.hpp"
#include "redis/presence.hpp"

namespace sluice::host {

/// Which store a state directory has joined, and how many shared it last.
struct Membership {
  std::int64_t format = 1;
  std::string store;
  std::string deployment;
  std::int64_t replicas = 0;
};
BOOST_DESCRIBE_STRUCT(Membership, (), (format, store, deployment, replicas))

namespace {

constexpr Duration kFollowPolicyEvery = 200ms;

/// A report grows with the tenants, and so does the time between two.
constexpr Duration kReportEvery = 500ms;
constexpr Duration kReportPerTenant = 2ms;
constexpr int kMissedReports = 6;

/// A fleet that stops one by one must start again with the shares of the whole.
constexpr Duration kShrinkingTakes = 10min;

std::int64_t rememberedReplicas(const std::filesystem::path& file, const redis::Target& target) {
  try {
    const auto membership = fromJson<Membership>(readFile(file));
    const bool isSame =
        membership.store == target.shown && membership.deployment == target.deployment;
    return isSame ? membership.replicas : 0;
  } catch (const Error&) {
    return 0;
  }
}

std::string hostName() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

Fleet::Fleet(const Launch& launch, net::Worker& home, control::Store& saved)
    : settings_(launch.settings.store),
      home_(home),
      client_(redis::targetOf(settings_)),
      membershipFile_(launch.stateDir / "fleet.json"),
      replicas_(rememberedReplicas(membershipFile_, client_.target())),
      policy_(client_, saved, replicas_ > 0),
      ledger_(home.loop(), client_.target(),
              {settings_.onFailure, settings_.lease, settings_.timeout, replicas_}) {
  try {
    join();
  } catch (const redis::StoreError& error) {
    if (error.kind == redis::Reply::Kind::Rejected) throw;
    if (replicas_ == 0 || !saved.loadIfNewer(0)) {
      if (error.kind != redis::Reply::Kind::Lost) throw;
      throw Error(fmt::format("{}; check the address, and whether it takes redis:// or rediss://",
                              error.what()));
    }
    logWarning(fmt::format("starting from the saved policy: {}", error.what()));
  }
}

void Fleet::join() {
  // A write, so that a read-only server is found out now.
  redis::withdrawReport(client_, "");
  policy_.synchronise();
  remember(std::max<std::int64_t>(replicas_, 1));
}

void Fleet::remember(std::int64_t replicas) {
  rememberedAt_ = realNow();
  if (std::exchange(replicas_, replicas) == replicas) return;
  const redis::Target& target = client_.target();
  try {
    replaceFile(membershipFile_,
                toJson(Membership{1, target.shown, target.deployment, replicas}) + '\n');
  } catch (const Error& error) {
    logWarning(error.what());
  }
}

void Fleet::start(net::Loop& controlLoop, control::Control& control, admin::Monitor& monitor,
                  const std::string& address, std::function<void()> onStoreBack) {
  controlLoop_ = &controlLoop;
  control_ = &control;
  monitor_ = &monitor;
  onStoreBack_ = std::move(onStoreBack);
  name_ = fmt::format("{}/{}", hostName(), address);
  ledger_.onOutage = [this] { onOutage(); };
  controlLoop.after(kFollowPolicyEvery, [this] { followPolicy(); });
  controlLoop.post([this] { tradeReports(); });
}

void Fleet::onOutage() {
  isAway_ = ledger_.outage().has_value();
  monitor_->publishSoon();
  controlLoop_->post([this, outage = ledger_.outage()] {
    if (outage) {
      return logWarning(fmt::format("the store is away, and on_failure = \"{}\" applies: {}",
                                    nameOf(settings_.onFailure), outage->cause));
    }
    logInfo("the store is back");
    onStoreBack_();
  });
}

void Fleet::followPolicy() {
  std::string fault;
  try {
    if (!isAway_) control_->catchUp();
  } catch (const Error& error) {
    fault = error.what();
  }
  if (std::exchange(policyFault_, fault) != fault && !fault.empty()) logWarning(fault);
  controlLoop_->after(kFollowPolicyEvery, [this] { followPolicy(); });
}

void Fleet::tradeReports() {
  const auto tenants = static_cast<int>(control_->current()->policy->tenants.size());
  const Duration interval = std::max(kReportEvery, kReportPerTenant * tenants);
  controlLoop_->after(interval, [this] { tradeReports(); });
  if (isAway_) return;

  telemetry::PeerReport own = makeReport();
  own.goodFor = interval * kMissedReports;
  try {
    auto others = redis::exchangeReports(client_, own);
    const Time now = realNow();
    const auto replicas =
        1 + std::ranges::count_if(others, [now](const auto& one) { return one.isCurrent(now); });
    if (replicas >= replicas_ || now > rememberedAt_ + kShrinkingTakes) remember(replicas);
    home_.await([&] { monitor_->peers().hear(std::move(others)); });
  } catch (const redis::StoreError&) {
    return;  // the ledger tells of outages
  }
}

/// The home loop only copies, and the rest is done here.
telemetry::PeerReport Fleet::makeReport() {
  telemetry::PeerReport report{.name = name_};
  std::vector<std::pair<telemetry::View, telemetry::Deferred<telemetry::TenantDetail>>> details;
  home_.await([&] {
    const Time now = monitor_->now();
    report.snapshot = monitor_->ownSnapshot();
    report.wants = monitor_->peers().wantedHere(now);
    for (const telemetry::View& view : monitor_->peers().wantedElsewhere(now)) {
      if (view.range) {
        report.views.push_back({view, monitor_->telemetry().series(view.tenant, *view.range)});
      } else if (auto detail = monitor_->telemetry().detail(monitor_->status(), view.tenant, now)) {
        details.emplace_back(view, std::move(detail));
      }
    }
  });
  report.snapshot.gateway = {};
  for (const auto& [view, detail] : details) report.views.push_back({view, {}, detail()});
  return report;
}

telemetry::StoreHealth Fleet::health(const telemetry::Snapshot& own) const {
  telemetry::StoreHealth health{.address = client_.target().shown,
                                .onFailure = std::string(nameOf(settings_.onFailure)),
                                .replicas = monitor_->peers().health(own.at)};
  health.replicas.push_back(healthOf(name_, own, true));
  std::ranges::sort(health.replicas, {}, &telemetry::ReplicaHealth::name);
  if (const auto& outage = ledger_.outage()) {
    health.downSince = outage->since;
    health.cause = outage->cause;
  }
  return health;
}

void Fleet::leave() {
  ledger_.onOutage = nullptr;
  try {
    ledger_.leave(client_);
    redis::withdrawReport(client_, name_);
  } catch (const redis::StoreError& error) {
    logWarning(
        fmt::format("this replica's slots stay taken until its lease ends: {}", error.what()));
  }
}

}  // namespace sluice::host
