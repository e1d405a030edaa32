#include "rig.hpp"

#include <fmt/format.h>

#include "policy/keys.hpp"

namespace sluice::test {
namespace {

Config configOf(const RigOptions& options, const std::string& scriptedUrl) {
  const bool hasUrl = options.upstream.starts_with("url");
  return readConfig(Document(
      fmt::format("version = 1\n[gateway]\nlisten = '127.0.0.1:0'\n{}\n[upstreams.main]\n{}\n{}\n"
                  "[tenants.acme]\nkeys.web = {{ sha256 = '{}' }}\n{}\n{}\n",
                  options.gateway, hasUrl ? "" : "url = '" + scriptedUrl + "'", options.upstream,
                  sha256Hex("acme-key"), options.acme, options.tables),
      "rig.toml"));
}

}  // namespace

Rig::Rig(const RigOptions& options)
    : config_(configOf(options, upstream.url())),
      clock_(options.realTime ? static_cast<Scheduler&>(loop_) : stillClock_),
      engine_(config_.policy, ledger_, clock_.now()),
      driver_(loop_, clock_, engine_, ledger_),
      mock_(loop_, options.mock) {
  engine_.addObserver(*this);
  gateway_.emplace(driver_, gateway::GatewayOptions{.settings = config_.settings.gateway,
                                                    .upstreams = config_.settings.upstreams,
                                                    .threads = options.threads,
                                                    .mock = &mock_});
  port_ = gateway_->address().port;
  thread_.emplace(loop_);
}

Rig::~Rig() {
  stop();
}

std::vector<Record> Rig::stop() {
  thread_.reset();
  gateway_.reset();
  CHECK(engine_.openRequests() == 0);
  return settled_;
}

void Rig::onDecision(const Decision& decision) {
  if (decision.verdict != Verdict::Queued) decisions_.push_back(decision);
}

void Rig::onSettlement(const Decision& decision, const Settlement& settlement) {
  settled_.push_back({decision, settlement});
}

Wire Rig::open(const Ask& ask, const std::string& headers) const {
  Wire wire(port_);
  wire.send(requestText("POST", pathOf(ask.endpoint), ask.body(), headers));
  return wire;
}

Message Rig::post(const Ask& ask, const std::string& headers) const {
  return open(ask, headers).read();
}

void Rig::awaitOpen(std::size_t requests) {
  REQUIRE(eventually(
      [&] { return thread_->run([this] { return engine_.openRequests(); }) == requests; }));
}

std::vector<Record> Rig::settled() {
  awaitOpen(0);
  return thread_->run([this] { return settled_; });
}

std::vector<Decision> Rig::decisions() {
  return thread_->run([this] { return decisions_; });
}

std::int64_t Rig::available(std::string_view limit) {
  const EngineStatus status = thread_->run([this] { return engine_.status(clock_.now()); });
  for (const LimitStatus& found : status.tenants.front().limits) {
    if (found.limit->name == limit) return found.level.available;
  }
  throw std::invalid_argument(std::string(limit));
}

void Rig::pass(Duration length) {
  thread_->run([&] { stillClock_.runFor(length); });
}

void Rig::setPolicy(PolicyPtr policy) {
  thread_->run(
      [&] { driver_.call([&](Engine& engine, Time now) { engine.setPolicy(policy, now); }); });
}

std::future<void> Rig::drain() {
  const auto done = std::make_shared<std::promise<void>>();
  auto future = done->get_future();
  thread_->run([&] { gateway_->drain([done] { done->set_value(); }); });
  return future;
}

std::int64_t Rig::mockJobs() {
  return thread_->run([this] { return mock_.running(); });
}

}  // namespace sluice::test
