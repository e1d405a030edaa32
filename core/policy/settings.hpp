#pragma once

// The part of the file that is read at start and cannot be changed through the admin API.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "base/time.hpp"
#include "policy/address.hpp"

namespace sluice {

/// PEM files. Like every path here, they are already resolved against the config file's folder.
struct TlsFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;

  bool enabled() const { return !certificate.empty(); }
  bool operator==(const TlsFiles&) const = default;
};

struct GatewaySettings {
  Address listen{"127.0.0.1", 8080};
  TlsFiles tls;
  std::vector<std::string> origins;  ///< lower case, as browsers send them; `*` is a wildcard
  std::vector<Subnet> trustedProxies;
  std::vector<std::string> pass;  ///< more paths to pass on, by any method; `*` is a wildcard
  std::int64_t maxHeaderBytes = 64 << 10;
  std::int64_t maxBodyBytes = 64 << 20;
  std::int64_t maxConnections = 50'000;
  Duration requestTimeout = 60s;      ///< for a client to send a whole request
  Duration sendTimeout = 60s;         ///< for a client to take some of its reply
  Duration keepAliveTimeout = 120s;   ///< between requests
  Duration drainTimeout = 30s;        ///< for running requests to finish after SIGTERM
  std::filesystem::path decisionLog;  ///< JSON lines; empty for none

  bool operator==(const GatewaySettings&) const = default;
};

struct AdminSettings {
  Address listen{"127.0.0.1", 8081};
  TlsFiles tls;
  bool behindTlsProxy = false;

  bool operator==(const AdminSettings&) const = default;
};

/// Throws an Error if tokens would cross a network in clear. Call it after overriding `listen`.
void checkExposure(const AdminSettings& admin);

enum class OnFailure : std::uint8_t { Local, Allow, Deny };
constexpr std::array<std::string_view, 3> namesOf(OnFailure) {
  return {"local", "allow", "deny"};
}

struct StoreSettings {
  std::string url;          ///< empty: in memory. It may hold a password, so it is never shown
  std::string passwordEnv;  ///< the variable that holds the password, in place of the URL
  std::string deployment = "sluice";  ///< fleets with different names share nothing in one Redis
  std::filesystem::path caFile;       ///< empty: the system's roots
  OnFailure onFailure = OnFailure::Local;
  Duration lease = 10s;      ///< how long a dead replica's slots stay taken
  Duration timeout = 200ms;  ///< silence after which the store counts as away

  bool operator==(const StoreSettings&) const = default;
};

struct UpstreamSettings {
  std::string name;
  UpstreamUrl url;
  std::string apiKeyEnv;  ///< the variable that holds its key; empty for none
  std::string auth;       ///< the header for the key, in lower case; empty: as the dialect expects
  std::vector<std::string> models{"*"};
  std::filesystem::path caFile;  ///< empty: the system's roots
  Duration connectTimeout = 10s;
  Duration idleTimeout = 10min;

  bool operator==(const UpstreamSettings&) const = default;
};

struct Settings {
  GatewaySettings gateway;
  AdminSettings admin;
  StoreSettings store;
  std::vector<UpstreamSettings> upstreams;  ///< in the file's order; a policy-only file has none

  bool operator==(const Settings&) const = default;
};

/// Whether model pattern `a` wins over `b`: an exact name first, then the most literal characters.
bool moreSpecific(std::string_view a, std::string_view b);

}  // namespace sluice
