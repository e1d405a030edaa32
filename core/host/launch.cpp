#include "host/launch.hpp"

#include <fmt/format.h>

#include "storage/state_directory.hpp"

namespace sluice::host {

namespace {

void overrideAddress(Address& address, std::string_view option, const std::string& text) {
  if (text.empty()) return;
  try {
    address = parseAddress(text);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", option, error.what()));
  }
}

void fromConfigFile(Launch& launch) {
  const auto& file = launch.options.config;
  auto read = sim::readScenario(Document::load(file));
  if (read.config.settings.upstreams.empty()) {
    throw Error(
        fmt::format("{} names no upstream; add [upstreams.main] with its url", file.string()));
  }
  launch.name = file.stem().string();
  launch.source = file.filename().string();
  launch.mock = read.own().mock;
  launch.config = std::move(read.config);
  if (launch.stateDir.empty()) launch.stateDir = storage::defaultDirectoryForConfig(file);
}

void fromUpstream(Launch& launch) {
  const auto& url = launch.options.upstream;
  launch.config = starterConfig(url);
  const UpstreamUrl& upstream = launch.config.settings.upstreams.front().url;
  launch.name = upstream.mock ? "mock" : formatAddress(upstream.address);
  launch.source = "the starter policy";
  if (launch.stateDir.empty()) launch.stateDir = storage::defaultDirectoryForUpstream(url);
}

void fromScenario(Launch& launch) {
  const auto& named = launch.options.scenario;
  if (!launch.options.store.empty()) {
    throw Error("--store needs --config or --upstream: the demo and scenarios store nothing");
  }
  launch.scenario = sim::loadScenario(named.empty() ? "demo" : named);
  launch.name = launch.scenario->title;
  launch.source = "the scenario";
  launch.stateDir.clear();
  launch.config = launch.scenario->config;
  Settings& settings = launch.config.settings;
  settings.store = {};
  settings.gateway.decisionLog.clear();
  if (settings.upstreams.empty()) {
    settings.upstreams.push_back({.name = "mock", .url = parseUpstreamUrl("mock")});
  }
}

}  // namespace

Launch::Launch(Options given) : options(std::move(given)), stateDir(options.stateDir) {
  if (!options.config.empty()) {
    fromConfigFile(*this);
  } else if (!options.upstream.empty()) {
    fromUpstream(*this);
  } else {
    fromScenario(*this);
  }

  settings = config.settings;
  overrideAddress(settings.gateway.listen, "--listen", options.listen);
  overrideAddress(settings.admin.listen, "--admin-listen", options.adminListen);
  if (!options.store.empty()) settings.store.url = options.store;
  checkExposure(settings.admin);

  const bool lendsKey = !options.upstream.empty() && !settings.upstreams.front().apiKeyEnv.empty();
  if (lendsKey && !settings.gateway.listen.isLoopback()) {
    throw Error(fmt::format(
        "the starter policy asks for no key, so anyone who can reach {} could spend "
        "SLUICE_UPSTREAM_KEY; listen on loopback, or use --config and give tenants keys",
        formatAddress(settings.gateway.listen)));
  }
}

}  // namespace sluice::host
