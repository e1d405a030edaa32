#include "support/daemon.hpp"

#include <fmt/format.h>

#include "base/file.hpp"

namespace sluice::test {

namespace {

std::vector<std::string> joined(std::vector<std::string> first,
                                const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Environment isolated(const TempDir& folder, const Environment& environment) {
  return joined({"XDG_STATE_HOME=" + folder.path().string(),
                 "SLUICE_ADMIN_TOKEN=", "SLUICE_VIEWER_TOKEN=", "SLUICE_UPSTREAM_KEY="},
                environment);
}

}  // namespace

Finished sluiced(const std::vector<std::string>& arguments, const Environment& environment) {
  const TempDir folder;
  const auto errors = folder.path() / "errors";
  Process process(
      joined({"sh", "-c", R"(exec "$@" 2>"$0")", errors, programPath("sluiced")}, arguments),
      isolated(folder, environment));
  const int status = process.wait();
  return {status, process.output(), readFile(errors)};
}

Daemon::Daemon(std::string_view config, std::vector<std::string> arguments, Environment environment)
    : arguments_(std::move(arguments)), environment_(std::move(environment)) {
  arguments_.insert(arguments_.begin(), {"serve", "--listen", "127.0.0.1:0", "--admin-listen",
                                         "127.0.0.1:0", "--state-dir", stateDir()});
  if (!config.empty()) {
    writeConfig(config);
    arguments_.insert(arguments_.end(), {"--config", folder_.path() / "sluice.toml"});
  }
  restart();
}

void Daemon::restart() {
  process_.emplace(joined({programPath("sluiced")}, arguments_), isolated(folder_, environment_));
  const auto portAfter = [&](const std::string& words) {
    return static_cast<std::uint16_t>(std::stoi(process_->await(words + R"( on \S+:(\d+)[;\n])")));
  };
  port_ = portAfter("listening");
  adminPort_ = portAfter("admin API is");
}

void Daemon::writeConfig(std::string_view config) const {
  folder_.write("sluice.toml", fmt::format("version = 1\n{}\n", config));
}

std::string Daemon::adminUrl() const {
  return fmt::format("http://127.0.0.1:{}", adminPort_);
}

Message Daemon::admin(std::string_view method, std::string_view target, std::string_view body,
                      const std::string& headers) const {
  return exchange(adminPort_, method, target, body, bearer("admin-secret") + headers);
}

admin::Response Daemon::carry(const admin::Request& request) const {
  const auto ifMatch = request.ifMatch.empty() ? "" : "If-Match: " + request.ifMatch + "\r\n";
  Message reply = admin(request.method, request.target, request.body, ifMatch);
  return {reply.status(), reply.header("content-type"), reply.header("etag"),
          std::move(reply.body)};
}

Message Daemon::complete(std::string_view headers, std::string_view body) const {
  return exchange(port_, "POST", "/v1/completions", body, headers);
}

Finished Daemon::command(std::vector<std::string> arguments) const {
  arguments.insert(arguments.end(), {"--admin", adminUrl()});
  return sluiced(arguments, environment_);
}

std::string bearer(std::string_view secret) {
  return fmt::format("Authorization: Bearer {}\r\n", secret);
}

}  // namespace sluice::test
