#pragma once

#include "redis/connection.hpp"
#include "redis/target.hpp"
#include "support/http.hpp"
#include "support/process.hpp"

namespace sluice::test {

/// A real server on a free loopback port that keeps nothing on disk: the program that
/// SLUICE_REDIS_SERVER names, or redis-server.
class RedisServer {
public:
  /// `config` is more lines for its file. Ready by the time it returns.
  explicit RedisServer(const std::string& config = {}, std::vector<std::string> arguments = {});

  void kill();
  void start();
  void signal(int number) { process_->signal(number); }

  std::uint16_t port() const { return port_; }
  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  std::string url() const { return "redis://" + address(); }
  redis::Target target() const { return redis::targetOf({.url = url()}); }

  /// On a connection of its own, as the default user.
  redis::Reply ask(const redis::Words& command) const;

  /// The same, and throws unless it succeeds.
  redis::Reply run(const redis::Words& command) const;

  /// A field of INFO.
  std::string info(const std::string& field) const;

private:
  TempDir folder_;
  std::uint16_t port_ = unusedPort();
  std::vector<std::string> command_;
  std::optional<Process> process_;
};

}  // namespace sluice::test
