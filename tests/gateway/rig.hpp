#pragma once

#include "dialects.hpp"
#include "gateway/gateway.hpp"
#include "limits/memory_ledger.hpp"
#include "policy/config.hpp"
#include "sim/mock_model.hpp"
#include "support/catch.hpp"
#include "support/loop_thread.hpp"

namespace sluice::test {

/// The key of the tenant `acme`, which every rig has.
inline const std::string kAcme = "Authorization: Bearer acme-key\r\n";

struct RigOptions {
  std::string acme;    ///< lines of [tenants.acme]
  std::string tables;  ///< further tables
  std::string
      upstream;         ///< lines of [upstreams.main], whose url is otherwise the scripted server's
  std::string gateway;  ///< lines of [gateway]
  int threads = 1;
  bool realTime = false;  ///< otherwise the Engine's time stands still, so that balances are exact
  sim::MockSettings mock = sim::MockSettings::instant();
};

struct Record {
  Decision decision;
  Settlement settlement;
};

/// A gateway on a real port and a real Engine, in front of a scripted upstream.
class Rig final : private Observer {
public:
  explicit Rig(const RigOptions& options = {});
  virtual ~Rig();

  std::uint16_t port() const { return port_; }

  /// Sends the request, and leaves the reply to be read.
  Wire open(const Ask& ask, const std::string& headers = kAcme) const;
  Message post(const Ask& ask, const std::string& headers = kAcme) const;

  /// Waits until no request is open.
  std::vector<Record> settled();
  Record lastSettled() { return settled().at(settled().size() - 1); }
  std::vector<Decision> decisions();
  void awaitOpen(std::size_t requests);

  /// What is left of one of acme's limits.
  std::int64_t available(std::string_view limit);

  void pass(Duration length);
  void setPolicy(PolicyPtr policy);
  std::future<void> drain();
  std::int64_t mockJobs();

  /// Destroys the gateway, as its host would.
  std::vector<Record> stop();

  ScriptedServer upstream{reporting({20, 10})};

private:
  void onDecision(const Decision& decision) override;
  void onSettlement(const Decision& decision, const Settlement& settlement) override;

  Config config_;
  net::Loop loop_;
  VirtualScheduler stillClock_{realNow()};
  Scheduler& clock_;
  MemoryLedger ledger_;
  Engine engine_;
  gateway::EngineDriver driver_;
  sim::MockModel mock_;
  std::vector<Decision> decisions_;
  std::vector<Record> settled_;
  std::optional<gateway::Gateway> gateway_;
  std::uint16_t port_ = 0;
  std::optional<LoopThread> thread_;
};

}  // namespace sluice::test
