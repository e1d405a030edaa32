#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "host/options.hpp"
#include "input.hpp"
#include "support/http.hpp"
#include "support/process.hpp"
#include "ui/shell/window.hpp"

namespace sluice::test {

/// How the window reaches its gateway. A test runs over both with `GENERATE(from_range(kWays))`.
enum class Way { InProcess, Remote };
inline constexpr std::array kWays = {Way::InProcess, Way::Remote};

inline constexpr const char* kAdminToken = "an-admin-token-for-the-tests";
inline constexpr const char* kViewerToken = "a-viewer-token-for-the-tests";

/// A policy on an instant mock. `acme` has plan `basic` (user-rpm, 600/min) and its own `rps`, 2/s;
/// `calm` has only the plan; `gpu` is a global limit of 100. Their keys are "acme-key", "calm-key".
std::string twoTenants();

/// A real window on a real gateway: in this process, or a `sluiced` of its own.
class Rig {
public:
  /// A live gateway from the text of a config.
  explicit Rig(Way way, const std::string& config = twoTenants());
  /// In this process, on free ports: the demo, or whatever `options` names.
  explicit Rig(host::Options options);
  ~Rig();

  ui::Window& window() { return *window_; }
  ui::Console& console() { return window_->console(); }
  ui::Session& session() { return console().session(); }
  /// By its shortcut, as a user would.
  ui::Page& open(const QString& page);
  /// In the latest snapshot; an empty row if it is not there.
  telemetry::TenantRow tenant(const std::string& name);

  /// One completion, through the gateway's port. An empty key or user is left out.
  Message request(const std::string& key, const std::string& user = {},
                  const std::string& model = "m") const;
  /// The same twenty times a second, on another thread, until the Rig goes.
  void keepRequesting(const std::string& key, const std::string& user = {});
  std::uint16_t port() const { return port_; }
  QUrl adminUrl() const;

  /// Another console, attached to the admin port. It may not have connected yet.
  std::unique_ptr<ui::Window> attach(const QString& token = kAdminToken) const;

  /// For Way::Remote only.
  Process& gateway() { return *gateway_; }
  /// On the same ports and state. It first kills the one that is running.
  void restartGateway();

private:
  void openWindow(std::unique_ptr<ui::Link> link);

  TempDir folder_;
  host::Options options_;
  std::uint16_t port_ = 0;
  std::unique_ptr<Process> gateway_;
  std::unique_ptr<ui::Window> window_;
  std::list<std::jthread> clients_;
};

}  // namespace sluice::test
