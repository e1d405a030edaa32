#include "rig.hpp"

#include <fmt/format.h>

#include "json/text.hpp"
#include "policy/address.hpp"
#include "policy/keys.hpp"
#include "ui/link/local_link.hpp"
#include "ui/link/remote_link.hpp"

namespace sluice::test {
namespace {

void setTokens() {
  qputenv("SLUICE_ADMIN_TOKEN", kAdminToken);
  qputenv("SLUICE_VIEWER_TOKEN", kViewerToken);
}

}  // namespace

std::string twoTenants() {
  return fmt::format(R"(version = 1
upstreams.main.url = "mock"
mock.instant = true
limits.gpu = {{ concurrency = 100 }}
plans.basic.limits.user-rpm = {{ per = "user", requests = "600/min", burst = 3000 }}

[tenants.acme]
plan = "basic"
keys.web.sha256 = "{}"
limits.rps = {{ requests = "2/s" }}

[tenants.calm]
plan = "basic"
keys.web.sha256 = "{}"
)",
                     sha256Hex("acme-key"), sha256Hex("calm-key"));
}

Rig::Rig(Way way, const std::string& config)
    : options_{.config = folder_.write("gateway.toml", config),
               .listen = "127.0.0.1:0",
               .adminListen = "127.0.0.1:0",
               .stateDir = folder_.path() / "state"} {
  startQt();
  setTokens();
  if (way == Way::InProcess) {
    openWindow(std::make_unique<ui::LocalLink>(options_));
  } else {
    restartGateway();
    openWindow(std::make_unique<ui::RemoteLink>(adminUrl(), kAdminToken));
  }
}

Rig::Rig(host::Options options) : options_(std::move(options)) {
  startQt();
  setTokens();
  if (options_.listen.empty()) options_.listen = "127.0.0.1:0";
  if (options_.isLive()) {
    options_.adminListen = "127.0.0.1:0";
    options_.stateDir = folder_.path() / "state";
  }
  openWindow(std::make_unique<ui::LocalLink>(options_));
}

Rig::~Rig() = default;

void Rig::restartGateway() {
  gateway_.reset();
  gateway_ = std::make_unique<Process>(std::vector<std::string>{
      programPath("sluiced"), "serve", "--config", options_.config, "--listen", options_.listen,
      "--admin-listen", options_.adminListen, "--state-dir", options_.stateDir});
  options_.adminListen = gateway_->await(R"(admin API is on (?:\w+://)?([\d.]+:\d+))");
  options_.listen = gateway_->await(R"(listening on http://([\d.]+:\d+))");
}

void Rig::openWindow(std::unique_ptr<ui::Link> link) {
  window_ = std::make_unique<ui::Window>(std::move(link));
  showAndActivate(*window_);
  REQUIRE(soon([this] { return session().hasData() && session().canEdit(); }));
  const telemetry::GatewayInfo& info = session().snapshot()->gateway;
  if (!info.address.empty()) port_ = parseAddress(info.address).port;
  options_.adminListen = info.adminAddress;
}

ui::Page& Rig::open(const QString& page) {
  const auto pages = ui::pageRegistry();
  const auto found = std::ranges::find(pages, page, &ui::PageEntry::name);
  press(*window_, QString("Ctrl+%1").arg(found - pages.begin() + 1));
  REQUIRE(window_->pageName() == page);
  return window_->page();
}

telemetry::TenantRow Rig::tenant(const std::string& name) {
  const telemetry::TenantRow* row = session().snapshot()->tenant(name);
  return row ? *row : telemetry::TenantRow();
}

Message Rig::request(const std::string& key, const std::string& user,
                     const std::string& model) const {
  Tree body{{"model", model}, {"prompt", "hello"}, {"max_tokens", 10}};
  if (!user.empty()) body["user"] = user;
  return exchange(port_, "POST", "/v1/completions", toJsonText(body),
                  key.empty() ? "" : "Authorization: Bearer " + key + "\r\n");
}

void Rig::keepRequesting(const std::string& key, const std::string& user) {
  clients_.emplace_back([this, key, user](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        request(key, user);
      } catch (const std::exception&) {
        std::this_thread::yield();  // the gateway is being restarted
      }
      std::this_thread::sleep_for(50ms);
    }
  });
}

QUrl Rig::adminUrl() const {
  return ui::parseAdminUrl(ui::qs(options_.adminListen));
}

std::unique_ptr<ui::Window> Rig::attach(const QString& token) const {
  auto window = std::make_unique<ui::Window>(std::make_unique<ui::RemoteLink>(adminUrl(), token));
  showAndActivate(*window);
  return window;
}

}  // namespace sluice::test
