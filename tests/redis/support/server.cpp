#include "redis/support/server.hpp"

#include <csignal>
#include <cstdlib>
#include <stdexcept>

#include <fmt/format.h>

namespace sluice::test {

RedisServer::RedisServer(const std::string& config, std::vector<std::string> arguments)
    : command_(std::move(arguments)) {
  const char* program = std::getenv("SLUICE_REDIS_SERVER");
  const auto file =
      folder_.write("redis.conf", fmt::format("bind 127.0.0.1\nport {}\ndir {}\n{}{}\n", port_,
                                              folder_.path().string(),
                                              command_.empty() ? "save \"\"\n" : "", config));
  command_.insert(command_.begin(), {program != nullptr ? program : "redis-server", file});
  start();
}

void RedisServer::kill() {
  process_->signal(SIGKILL);
  process_->wait();
}

void RedisServer::start() {
  process_.emplace(command_);
  if (!eventually([&] { return ask({"PING"}).kind != redis::Reply::Kind::Lost; })) {
    throw std::runtime_error("the server did not start:\n" + process_->output());
  }
}

redis::Reply RedisServer::ask(const redis::Words& command) const {
  net::Loop loop;
  redis::Connection connection(loop, {"127.0.0.1", port_}, {}, {});
  redis::Reply answer;
  connection.send(command, loop.now() + kPatience, [&](redis::Reply reply) {
    answer = std::move(reply);
    loop.stop();
  });
  loop.run();
  return answer;
}

redis::Reply RedisServer::run(const redis::Words& command) const {
  redis::Reply reply = ask(command);
  if (!reply.ok()) throw std::runtime_error(fmt::format("{}: {}", command.front(), reply.text));
  return reply;
}

std::string RedisServer::info(const std::string& field) const {
  const std::string text = run({"INFO", "everything"}).text;
  const auto line = text.find("\n" + field + ":");
  if (line == std::string::npos) return {};
  const auto value = line + field.size() + 2;
  return text.substr(value, text.find('\r', value) - value);
}

}  // namespace sluice::test
