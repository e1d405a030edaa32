#include "gateway/gateway.hpp"

#include <algorithm>
#include <thread>

#include "gateway/mock_server.hpp"
#include "gateway/routes.hpp"
#include "gateway/station.hpp"
#include "llm/errors.hpp"
#include "net/listener.hpp"
#include "net/worker.hpp"

namespace sluice::gateway {
namespace {

/// The bounds on totals are shared out between the loops.
net::ServerOptions serverOptionsOf(const GatewayOptions& options) {
  const GatewaySettings& settings = options.settings;
  const auto loops = static_cast<std::size_t>(options.threads);
  net::ServerOptions server{
      .maxHeaderBytes = static_cast<std::size_t>(settings.maxHeaderBytes),
      .maxBodyBytes = static_cast<std::size_t>(settings.maxBodyBytes),
      .maxConnections = (static_cast<std::size_t>(settings.maxConnections) + loops - 1) / loops,
      .requestTimeout = settings.requestTimeout,
      .idleTimeout = settings.keepAliveTimeout,
      .sendTimeout = settings.sendTimeout,
      .errorBody = [](int status, std::string_view message, std::string_view path) {
        return llm::errorBody(dialectOf(path), {status, message});
      }};
  server.maxIncomingBytes = std::max(server.maxIncomingBytes / loops, server.maxBodyBytes);
  if (settings.tls.enabled()) {
    server.tls = net::TlsContext::server(settings.tls.certificate, settings.tls.key);
  }
  return server;
}

}  // namespace

class Gateway::Core {
public:
  Core(EngineDriver& driver, GatewayOptions options)
      : upstreams_(options.upstreams, startMock(driver, options)),
        site_{driver, std::move(options), upstreams_, meter_.loop()} {
    net::raiseDescriptorLimit();
    const net::ServerOptions serverOptions = serverOptionsOf(site_.options);
    stations_.push_back(std::make_shared<Station>(site_, driver.home(), serverOptions));
    std::vector<net::HttpServer*> others;
    for (int i = 1; i < site_.options.threads; ++i) {
      stations_.push_back(
          std::make_shared<Station>(site_, workers_.emplace_back().loop(), serverOptions));
      others.push_back(&stations_.back()->server());
    }
    address_ = stations_.front()->server().listen(site_.options.settings.listen, others);

    meter_.start("meter");
    for (net::Worker& worker : workers_) worker.start("traffic");
  }

  ~Core() {
    meter_.loop().stop();  // what still waits to be counted is cut off anyway
    meter_.stop();
    for (net::Worker& worker : workers_) worker.stop();
    for (const auto& station : stations_) station->cutOffCalls();
    site_.driver.flush();
  }

  const Address& address() const { return address_; }

  /// The stations share one.
  void renewCertificate() const { stations_.front()->server().renewCertificate(); }

  void drain(std::function<void()> done) {
    EngineDriver& driver = site_.driver;
    driver.call([](Engine& engine, Time now) { engine.drain(now); });
    const Time deadline = realNow() + site_.options.settings.drainTimeout;
    const auto busy = std::make_shared<std::size_t>(stations_.size());
    // Posted, so that `done` may destroy the gateway.
    const auto onDrained = [&driver, busy, done = std::move(done)] {
      driver.home().post([&driver, busy, done] {
        driver.flush();
        if (--*busy == 0) done();
      });
    };
    for (const auto& station : stations_) {
      station->loop().post([weak = std::weak_ptr(station), deadline, onDrained] {
        if (const auto alive = weak.lock()) alive->drain(deadline, onDrained);
      });
    }
  }

private:
  Address startMock(EngineDriver& driver, const GatewayOptions& options) {
    const auto isMock = [](const UpstreamSettings& upstream) { return upstream.url.mock; };
    if (std::ranges::none_of(options.upstreams, isMock)) return {};
    sim::MockModel& model =
        options.mock ? *options.mock : ownModel_.emplace(driver.clock(), sim::MockSettings{});
    return mock_.emplace(driver.home(), model, Address{"127.0.0.1", 0}).address();
  }

  std::optional<sim::MockModel> ownModel_;
  std::optional<MockServer> mock_;
  Upstreams upstreams_;
  net::Worker meter_;
  std::list<net::Worker> workers_;  ///< all but the home loop
  Site site_;
  std::vector<std::shared_ptr<Station>> stations_;
  Address address_;
};

Gateway::Gateway(EngineDriver& driver, GatewayOptions options)
    : core_(std::make_unique<Core>(driver, std::move(options))) {}

Gateway::~Gateway() = default;

const Address& Gateway::address() const {
  return core_->address();
}

void Gateway::renewCertificate() const {
  core_->renewCertificate();
}

void Gateway::drain(std::function<void()> done) {
  core_->drain(std::move(done));
}

}  // namespace sluice::gateway
