#include <map>

#include <fmt/format.h>

#include "base/chars.hpp"
#include "base/quote.hpp"
#include "policy/readers.hpp"

namespace sluice {
namespace {

namespace fs = std::filesystem;

/// Parses each text of a list, and notes a problem for each that fails.
template <class Parse>
auto readList(Table& table, std::string_view key, const Parse& parse) {
  std::vector<decltype(parse(std::string_view()))> list;
  for (const std::string& text : table.texts(key).value_or(std::vector<std::string>())) {
    try {
      list.push_back(parse(chars::trim(text)));
    } catch (const Error& error) {
      table.fail(key, error.what());
    }
  }
  return list;
}

std::string parseOrigin(std::string_view text) {
  std::string origin = chars::lower(text.ends_with('/') ? text.substr(0, text.size() - 1) : text);
  const std::size_t scheme = origin.find("://");
  if (origin != "*" &&
      (scheme == std::string::npos || !chars::isWord(origin.substr(scheme + 3), "-_.:*[]"))) {
    throw Error(fmt::format(R"({} is not an origin such as "https://app.example.org")",
                            chars::excerpt(text)));
  }
  return origin;
}

std::string parsePassPath(std::string_view text) {
  if (!text.starts_with('/') || text.find_first_of(" ?") != std::string_view::npos) {
    throw Error(fmt::format(R"({} is not a path such as "/v1/audio/*")", chars::excerpt(text)));
  }
  return std::string(text);
}

/// The message leaves the text out, since it may be the secret itself.
std::string parseVariableName(std::string_view text) {
  if (!chars::isWord(text, "_") || chars::isDigit(text[0])) {
    throw Error(R"(must be the name of an environment variable, such as "UPSTREAM_KEY")");
  }
  return std::string(text);
}

std::string parseHeaderName(std::string_view text) {
  if (!chars::isWord(text, "-_")) throw Error(R"(must be a header's name, such as "api-key")");
  return chars::lower(text);
}

std::string parseStoreUrl(std::string_view text) {
  text = chars::trim(text);
  const std::string_view scheme = text.substr(0, text.find("://"));
  if (!scheme.starts_with("redis") || scheme.size() + 3 >= text.size()) {
    throw Error("must start with redis://, rediss://, redis+sentinel:// or redis+cluster://");
  }
  return std::string(text);
}

std::string parseDeployment(std::string_view text) {
  if (!chars::isWord(text, "-_.")) throw Error("takes letters, digits and the signs - _ .");
  return std::string(text);
}

class SettingsReader {
public:
  explicit SettingsReader(fs::path folder) : folder_(std::move(folder)) {}

  Settings read(Table& top) {
    Settings settings;
    top.table("gateway", [&](Table& table) { readGateway(table, settings.gateway); });
    top.table("admin", [&](Table& table) { readAdmin(table, settings.admin); });
    top.table("store", [&](Table& table) { readStore(table, settings.store); });
    top.eachNamed("upstreams",
                  [&](Table& table) { settings.upstreams.push_back(readUpstream(table)); });
    if (settings.gateway.listen == settings.admin.listen && settings.admin.listen.port != 0) {
      top.fail("gateway", fmt::format("the gateway and the admin API cannot both listen on {}",
                                      formatAddress(settings.admin.listen)));
    }
    return settings;
  }

private:
  fs::path readPath(Table& table, std::string_view key) const {
    const std::string path = table.text(key).value_or("");
    return path.empty() ? fs::path() : folder_ / path;
  }

  TlsFiles readTls(Table& table) const {
    TlsFiles tls{readPath(table, "tls_cert"), readPath(table, "tls_key")};
    if (tls.certificate.empty() != tls.key.empty()) table.fail("tls_cert and tls_key go together");
    return tls;
  }

  void readGateway(Table& table, GatewaySettings& gateway) const {
    const auto size = [&table](std::string_view key, std::int64_t& field, std::int64_t max) {
      field = table.bytes(key, 1000, max).value_or(field);
    };
    const auto timeout = [&table](std::string_view key, Duration& field, Duration min) {
      field = table.duration(key, min, 24h).value_or(field);
    };
    gateway.listen = table.parsed("listen", parseAddress).value_or(gateway.listen);
    gateway.tls = readTls(table);
    gateway.origins = readList(table, "origins", parseOrigin);
    gateway.trustedProxies = readList(table, "trusted_proxies", parseSubnet);
    gateway.pass = readList(table, "pass", parsePassPath);
    size("max_header_bytes", gateway.maxHeaderBytes, 1 << 20);
    size("max_body_bytes", gateway.maxBodyBytes, 1 << 30);
    gateway.maxConnections =
        table.count("max_connections", 1, 10'000'000).value_or(gateway.maxConnections);
    timeout("request_timeout", gateway.requestTimeout, 1ms);
    timeout("send_timeout", gateway.sendTimeout, 1ms);
    timeout("keep_alive_timeout", gateway.keepAliveTimeout, 1ms);
    timeout("drain_timeout", gateway.drainTimeout, 0s);
    gateway.decisionLog = readPath(table, "decision_log");
  }

  void readAdmin(Table& table, AdminSettings& admin) const {
    admin.listen = table.parsed("listen", parseAddress).value_or(admin.listen);
    admin.tls = readTls(table);
    admin.behindTlsProxy = table.flag("behind_tls_proxy").value_or(false);
    try {
      checkExposure(admin);
    } catch (const Error& error) {
      table.fail("listen", error.what());
    }
  }

  void readStore(Table& table, StoreSettings& store) const {
    store.url = table.parsed("url", parseStoreUrl).value_or("");
    store.passwordEnv = table.parsed("password_env", parseVariableName).value_or("");
    store.deployment = table.parsed("deployment", parseDeployment).value_or(store.deployment);
    store.caFile = readPath(table, "ca_file");
    store.onFailure = table.choice<OnFailure>("on_failure").value_or(store.onFailure);
    store.lease = table.duration("lease", 100ms, 1h).value_or(store.lease);
    store.timeout = table.duration("timeout", 1ms, 1min).value_or(store.timeout);
  }

  UpstreamSettings readUpstream(Table& table) {
    requirePlainName(table);
    UpstreamSettings upstream{.name = std::string(table.name())};
    table.require("url");
    upstream.url = table.parsed("url", parseUpstreamUrl).value_or(UpstreamUrl());
    upstream.apiKeyEnv = table.parsed("api_key_env", parseVariableName).value_or("");
    upstream.auth = table.parsed("auth", parseHeaderName).value_or("");
    upstream.models = table.texts("models").value_or(upstream.models);
    upstream.caFile = readPath(table, "ca_file");
    upstream.connectTimeout =
        table.duration("connect_timeout", 1ms, 1h).value_or(upstream.connectTimeout);
    upstream.idleTimeout = table.duration("idle_timeout", 1ms, 24h).value_or(upstream.idleTimeout);

    if (upstream.models.empty()) table.fail("models", R"(needs a pattern; "*" matches all)");
    for (const std::string& pattern : upstream.models) {
      const std::string& server = servers_.try_emplace(pattern, upstream.name).first->second;
      if (server == upstream.name) continue;
      table.fail("models", fmt::format("{} goes to the upstream {} already; give each upstream "
                                       "models of its own",
                                       chars::excerpt(pattern), quote(server)));
    }
    return upstream;
  }

  fs::path folder_;
  std::map<std::string, std::string> servers_;  ///< the upstream of each model pattern
};

}  // namespace

Settings readSettings(Table& top, const std::filesystem::path& folder) {
  return SettingsReader(folder).read(top);
}

}  // namespace sluice
