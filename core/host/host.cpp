#include "host/host.hpp"

#include <csignal>
#include <random>

#include <fmt/format.h>

#include "admin/server.hpp"
#include "base/environment.hpp"
#include "gateway/gateway.hpp"
#include "host/backing.hpp"
#include "host/decision_log.hpp"
#include "host/keeper.hpp"
#include "host/log.hpp"
#include "sim/player/player.hpp"
#include "storage/state_directory.hpp"

namespace sluice::host {

namespace {

/// Request ids from different runs and replicas then all but never meet.
std::uint64_t randomFirstId() {
  return (std::uint64_t{std::random_device()()} << 31) + 1;
}

}  // namespace

/// Three threads: `home_` carries traffic and has the Engine, `control_` has the disk, and `admin_`
/// has the admin port. Everything is built before they start, and taken down after they stop.
class Host::Core {
public:
  explicit Core(const Options& options);
  ~Core();

  const telemetry::GatewayInfo& startInfo() const { return startInfo_; }
  const std::string& tokenAdvice() const { return tokenAdvice_; }
  admin::Api& api() { return *api_; }

  void watch(admin::Monitor::Watcher watcher);
  void withPlayer(std::function<void(sim::Player&)> task);
  void reload();
  void drain(std::function<void()> done);
  void wait() const { drained_.wait(false); }

private:
  Scheduler& clock() { return playClock_ ? static_cast<Scheduler&>(*playClock_) : home_.loop(); }

  void startPolicy();
  void startEngine();
  void startGateway();
  void startAdmin();
  void startFleet();
  admin::Tokens tokens();
  void handleSignals();

  void renewCertificates();
  void mergeFileAgain();
  void onRevision(const control::Current& current);
  void onStorageFault(const std::string& cause);
  void finishDrain();
  void updateInfo(std::string telemetry::GatewayInfo::* field, std::string text);
  void complete(telemetry::Snapshot& snapshot) const;

  // Tasks left on the other loops may hold the admin loop's connections, so it goes last.
  net::Worker admin_;
  net::Worker control_;
  net::Worker home_;

  const Launch launch_;
  Backing backing_;
  control::Control policies_;
  telemetry::GatewayInfo info_;  ///< on the home loop
  telemetry::GatewayInfo startInfo_;
  std::string tokenAdvice_;
  bool mergeAwaitsStore_ = false;  ///< on the control loop

  std::optional<DecisionLog> decisionLog_;
  std::optional<sim::PlayClock> playClock_;
  std::optional<Engine> engine_;
  std::optional<gateway::EngineDriver> driver_;
  std::optional<admin::Monitor> monitor_;
  std::optional<Keeper> keeper_;
  std::optional<sim::Player> player_;
  std::optional<sim::MockModel> mock_;
  std::optional<gateway::Gateway> gateway_;
  std::optional<admin::Api> api_;
  std::optional<admin::Server> adminServer_;

  std::vector<std::function<void()>> afterDrain_;  ///< on the home loop
  std::atomic<bool> drained_ = false;
};

Host::Core::Core(const Options& options)
    : launch_(options), backing_(launch_, home_), policies_(backing_.policyStore()) {
  if (launch_.scenario) playClock_.emplace(home_.loop(), realNow() - launch_.scenario->warmUp);
  info_ = {.name = launch_.name,
           .version = SLUICE_VERSION,
           .tls = launch_.settings.gateway.tls.enabled(),
           .simulated = launch_.scenario != nullptr,
           .startedAt = clock().now() + (playClock_ ? launch_.scenario->warmUp : 0s)};
  startPolicy();
  startEngine();
  startGateway();
  startAdmin();
  startFleet();
  if (player_) player_->warmUp();
  if (!options.inConsole) handleSignals();
  startInfo_ = info_;
  home_.start("traffic");
  control_.start("control");
  admin_.start("admin");
}

Host::Core::~Core() {
  // In this order, since the control loop waits for the home loop.
  admin_.stop();
  control_.stop();
  home_.stop();
  gateway_.reset();
  if (Fleet* fleet = backing_.fleet()) fleet->leave();
  keeper_->save();
}

void Host::Core::startPolicy() {
  const auto merged = policies_.mergeFile(launch_.config.tree, launch_.source, clock().now());
  for (const auto& notice : merged.notices) logWarning(notice);
  if (merged.ok()) return;
  if (policies_.current()->revision == 0) throw Error(merged.message);
  info_.reloadError = merged.message;
  mergeAwaitsStore_ = merged.status == control::Status::NotStored;
  logWarning(fmt::format("serving stored revision {}, since {} cannot be applied: {}",
                         merged.revision, launch_.source, merged.message));
}

void Host::Core::startEngine() {
  const control::Current& current = *policies_.current();
  engine_.emplace(current.policy, backing_.ledger(), clock().now(),
                  playClock_ ? 1 : randomFirstId());
  driver_.emplace(home_.loop(), clock(), *engine_, backing_.ledger());
  monitor_.emplace(*driver_, current.revision, std::bind_front(&Core::complete, this));
  keeper_.emplace(control_.loop(), home_, *monitor_, backing_.storage(),
                  std::bind_front(&Core::onStorageFault, this));
  policies_.onChange = [this](const control::CurrentPtr& changed) { onRevision(*changed); };

  if (const auto& file = launch_.settings.gateway.decisionLog; !file.empty()) {
    monitor_->telemetry().onFinished =
        std::bind_front(&DecisionLog::add, &decisionLog_.emplace(file));
  }
  if (launch_.scenario) player_.emplace(launch_.scenario, *playClock_, *engine_);
}

void Host::Core::startGateway() {
  gateway::GatewayOptions options{.settings = launch_.settings.gateway,
                                  .upstreams = launch_.settings.upstreams,
                                  .threads = static_cast<int>(launch_.options.threads)};
  if (player_) {
    options.mock = &player_->mock();
    options.onRequest = [this] { player_->onRealRequest(); };
  } else {
    options.mock = &mock_.emplace(home_.loop(), launch_.mock);
  }
  try {
    info_.address = formatAddress(gateway_.emplace(*driver_, std::move(options)).address());
  } catch (const Error& error) {
    if (!launch_.options.inConsole) throw;
    info_.listenError = error.what();
  }
}

void Host::Core::startAdmin() {
  api_.emplace(admin::Services{*monitor_, control_.loop(), policies_,
                               std::bind_front(&Keeper::usage, &*keeper_), admin_.loop()});
  const bool inConsole = launch_.options.inConsole;
  const bool askedFor = !launch_.options.adminListen.empty();
  if (launch_.scenario && inConsole && !askedFor) return;
  const admin::Tokens accepted = tokens();
  try {
    adminServer_.emplace(admin_.loop(), *api_, *monitor_, launch_.settings.admin, accepted);
    info_.adminAddress = formatAddress(adminServer_->address());
  } catch (const Error& error) {
    const auto cause = fmt::format("the admin port (--admin-listen): {}", error.what());
    if (askedFor || (!launch_.scenario && !inConsole)) throw Error(cause);
    logWarning("going on without " + cause);
  }
}

void Host::Core::startFleet() {
  if (backing_.fleet() == nullptr) return;
  backing_.fleet()->start(control_.loop(), policies_, *monitor_, info_.address, [this] {
    if (std::exchange(mergeAwaitsStore_, false)) reload();
  });
}

admin::Tokens Host::Core::tokens() {
  admin::Tokens tokens{environmentVariable("SLUICE_ADMIN_TOKEN"),
                       environmentVariable("SLUICE_VIEWER_TOKEN")};
  if (!tokens.admin.empty()) {
    tokenAdvice_ = "the token is SLUICE_ADMIN_TOKEN";
  } else if (launch_.scenario) {
    tokens.admin = storage::makeAdminToken();
    tokenAdvice_ = "the token for this run is " + tokens.admin;
  } else {
    tokens.admin = backing_.storage().adminToken();
    tokenAdvice_ = "the token is in " + (launch_.stateDir / storage::kAdminTokenFile).string();
  }
  if (tokens.admin == tokens.viewer) throw Error("SLUICE_VIEWER_TOKEN must not be the admin token");
  return tokens;
}

void Host::Core::handleSignals() {
  const auto signalled = std::make_shared<bool>(false);
  const auto stop = [this, signalled] {
    if (std::exchange(*signalled, true)) return home_.loop().post([this] { finishDrain(); });
    logInfo("draining; signal again to stop at once");
    drain({});
  };
  admin_.loop().onSignal(SIGTERM, stop);
  admin_.loop().onSignal(SIGINT, stop);
  admin_.loop().onSignal(SIGHUP, [this] { reload(); });
}

void Host::Core::watch(admin::Monitor::Watcher watcher) {
  home_.loop().post([this, watcher = std::move(watcher)] { monitor_->watch(this, watcher); });
}

void Host::Core::withPlayer(std::function<void(sim::Player&)> task) {
  if (!player_) return;
  home_.loop().post([this, task = std::move(task)] {
    const bool wasPaused = playClock_->paused();
    task(*player_);
    if (playClock_->paused() != wasPaused) monitor_->publishSoon();
  });
}

void Host::Core::reload() {
  if (decisionLog_) decisionLog_->reopen();
  control_.loop().post([this] {
    renewCertificates();
    if (!launch_.options.config.empty()) mergeFileAgain();
  });
}

void Host::Core::renewCertificates() {
  const auto renew = [](const auto& port) {
    try {
      if (port) port->renewCertificate();
    } catch (const Error& error) {
      logWarning(fmt::format("keeping the certificate in use: {}", error.what()));
    }
  };
  renew(gateway_);
  renew(adminServer_);
}

void Host::Core::mergeFileAgain() {
  std::string problem;
  try {
    const Config config = sim::loadConfig(launch_.options.config);
    const auto merged = policies_.mergeFile(config.tree, launch_.source, realNow());
    for (const auto& notice : merged.notices) logWarning(notice);
    if (!merged.ok()) throw Error(merged.message);
    logInfo(fmt::format("read {} again; revision {} is in force", launch_.source, merged.revision));
    if (config.settings != launch_.config.settings) {
      logWarning("its settings have changed, and those are read only at start");
    }
  } catch (const Error& error) {
    problem = error.what();
    logWarning(
        fmt::format("{} was not applied, and nothing has changed:\n{}", launch_.source, problem));
  }
  updateInfo(&telemetry::GatewayInfo::reloadError, problem);
}

void Host::Core::onRevision(const control::Current& current) {
  keeper_->putInForce(current);
  if (!launch_.scenario) logInfo(fmt::format("policy revision {} is in force", current.revision));
}

void Host::Core::onStorageFault(const std::string& cause) {
  if (cause.empty()) {
    logInfo("the state directory can be written again");
  } else {
    logWarning("traffic goes on, but nothing is being saved: " + cause);
  }
  updateInfo(&telemetry::GatewayInfo::storageError, cause);
}

void Host::Core::drain(std::function<void()> done) {
  if (adminServer_) adminServer_->setDraining();
  home_.loop().post([this, done = std::move(done)] {
    if (done) afterDrain_.push_back(done);
    const bool begun = std::exchange(info_.draining, true);
    monitor_->publishSoon();
    if (drained_ || !gateway_) return finishDrain();
    if (!begun) gateway_->drain([this] { finishDrain(); });
  });
}

void Host::Core::finishDrain() {
  for (const auto& done : std::exchange(afterDrain_, {})) done();
  drained_ = true;
  drained_.notify_all();
}

void Host::Core::updateInfo(std::string telemetry::GatewayInfo::* field, std::string text) {
  home_.loop().post([this, field, text = std::move(text)] {
    info_.*field = text;
    monitor_->publishSoon();
  });
}

void Host::Core::complete(telemetry::Snapshot& snapshot) const {
  snapshot.gateway = info_;
  if (const Fleet* fleet = backing_.fleet()) snapshot.gateway.store = fleet->health(snapshot);
  snapshot.gateway.paused = playClock_ && playClock_->paused();
  for (const UpstreamSettings& upstream : launch_.settings.upstreams) {
    if (std::ranges::count(snapshot.upstreams, upstream.name, &telemetry::UpstreamHealth::name) ==
        0) {
      snapshot.upstreams.push_back({.name = upstream.name});
    }
  }
}

Host::Host(const Options& options) : core_(std::make_unique<Core>(options)) {}

Host::~Host() = default;

const telemetry::GatewayInfo& Host::info() const {
  return core_->startInfo();
}

const std::string& Host::tokenAdvice() const {
  return core_->tokenAdvice();
}

void Host::watch(std::function<void(telemetry::SnapshotPtr)> watcher) {
  core_->watch(std::move(watcher));
}

void Host::call(admin::Request request, admin::Completion done) {
  core_->api().handle(std::move(request), {admin::Role::Admin}, std::move(done));
}

void Host::withPlayer(std::function<void(sim::Player&)> task) {
  core_->withPlayer(std::move(task));
}

void Host::reload() {
  core_->reload();
}

void Host::drain(std::function<void()> done) {
  core_->drain(std::move(done));
}

void Host::wait() {
  core_->wait();
}

}  // namespace sluice::host
