#pragma once

// Link sluice_test_daemon.

#include <optional>

#include "admin/calls.hpp"
#include "support/http.hpp"
#include "support/process.hpp"

namespace sluice::test {

/// "NAME=value" items. Of Sluice's own variables, a child has only those that it is given.
using Environment = std::vector<std::string>;

inline const Environment kTokens = {"SLUICE_ADMIN_TOKEN=admin-secret",
                                    "SLUICE_VIEWER_TOKEN=viewer-secret"};

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a command of the built `sluiced` to its end.
Finished sluiced(const std::vector<std::string>& arguments, const Environment& environment = {});

/// The built `sluiced serve` on free loopback ports, with a state directory of its own.
class Daemon {
public:
  /// `config` is all of the file but its version. If it is empty, `arguments` say what to serve.
  explicit Daemon(std::string_view config, std::vector<std::string> arguments = {},
                  Environment environment = kTokens);

  /// Kills it if it is running, and starts it on the same state directory and new ports.
  void restart();
  void writeConfig(std::string_view config) const;

  Process& process() { return *process_; }
  const TempDir& folder() const { return folder_; }
  std::filesystem::path stateDir() const { return folder_.path() / "state"; }
  std::uint16_t port() const { return port_; }
  std::uint16_t adminPort() const { return adminPort_; }
  std::string adminUrl() const;

  /// With kTokens' admin token. `headers` are whole lines.
  Message admin(std::string_view method, std::string_view target, std::string_view body = {},
                const std::string& headers = {}) const;
  admin::Response carry(const admin::Request& request) const;

  template <class T>
  T ask(const admin::Call<T>& call) const {
    return call.read(carry(call.request));
  }

  /// A small completion, on the gateway's port.
  Message complete(std::string_view headers = {},
                   std::string_view body = R"({"model":"m","prompt":"hi","max_tokens":5})") const;

  /// One of the commands that take --admin.
  Finished command(std::vector<std::string> arguments) const;

private:
  TempDir folder_;
  std::vector<std::string> arguments_;
  Environment environment_;
  std::optional<Process> process_;
  std::uint16_t port_ = 0;
  std::uint16_t adminPort_ = 0;
};

/// The header line for a key or a token.
std::string bearer(std::string_view secret);

}  // namespace sluice::test
