#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "gateway/engine_driver.hpp"
#include "policy/settings.hpp"

namespace sluice::sim {
class MockModel;
}

namespace sluice::gateway {

struct GatewayOptions {
  GatewaySettings settings;
  std::vector<UpstreamSettings> upstreams;
  int threads = 1;  ///< I/O loops, the home loop among them

  /// Answers for upstreams whose `url` is "mock", and runs its tasks on the home loop. Left out,
  /// they get a model with the default settings.
  sim::MockModel* mock = nullptr;

  /// Called on the home loop just before each request is put to the Engine.
  std::function<void()> onRequest;
};

/// The gateway's port. It is made, used and destroyed on the thread of the driver's home loop (or
/// while that is not running), and serves while that loop runs. It follows the Engine's policy.
class Gateway {
public:
  /// Listens at once, and starts the other loops' threads. Throws an Error that names the cause:
  /// the port is taken, a certificate cannot be read, an upstream's key is not in the environment.
  Gateway(EngineDriver& driver, GatewayOptions options);

  /// Cuts off and settles the requests that are still open.
  ~Gateway();

  /// With the real port, if port 0 was asked for.
  const Address& address() const;

  /// From any thread. Throws an Error, and then keeps the one that it has.
  void renewCertificate() const;

  /// Refuses queued and new requests so that they are retried, and lets running ones finish for up
  /// to `drainTimeout`. Calls `done` on the home loop when every one has been settled.
  void drain(std::function<void()> done);

private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace sluice::gateway
