#pragma once

#include <filesystem>
#include <string>

namespace sluice::host {

/// What to run, as the command line gives it. Of `config`, `upstream` and `scenario` at most one is
/// set; with none, it is the demo. What is empty is left to the config file.
struct Options {
  std::filesystem::path config;
  std::string upstream;
  std::string scenario;  ///< a shipped scenario's name, or a file
  std::string listen;    ///< port 0 picks a free one
  std::string adminListen;
  std::filesystem::path stateDir;
  std::string store;
  unsigned threads = 1;

  /// Hosted by a window: a port in use is told in GatewayInfo and is no error, signals are left
  /// alone, and a demo has an admin port only if `adminListen` asks for one.
  bool inConsole = false;

  bool isLive() const { return !config.empty() || !upstream.empty(); }
};

}  // namespace sluice::host
