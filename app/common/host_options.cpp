#include "common/host_options.hpp"

#include <CLI/CLI.hpp>

namespace sluice::app {

void addHostOptions(CLI::App& command, host::Options& options) {
  const auto add = [&](const char* name, auto& value, const char* kind, const char* help) {
    return command.add_option(name, value, help)->type_name(kind);
  };
  auto* config = add("--config", options.config, "FILE", "Run a live gateway from this TOML file");
  auto* upstream = add("--upstream", options.upstream, "URL",
                       "Run a live gateway in front of this server, with limits in shadow");
  auto* scenario = add("--scenario", options.scenario, "NAME|FILE", "Play this scenario");
  config->excludes(upstream)->excludes(scenario);
  upstream->excludes(scenario);
  add("--listen", options.listen, "HOST:PORT", "Where clients connect (127.0.0.1:8080)");
  add("--admin-listen", options.adminListen, "HOST:PORT", "The admin API (127.0.0.1:8081)");
  add("--state-dir", options.stateDir, "DIR",
      "Where revisions and usage are kept (under $XDG_STATE_HOME/sluice)");
  add("--store", options.store, "URL", "Share limits and policy with other replicas in this Redis");
  add("--threads", options.threads, "N", "I/O threads (1)")->check(CLI::Range(1, 256));
}

}  // namespace sluice::app
