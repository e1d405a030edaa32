#include "support/http.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

namespace sluice::test {
namespace {

int checked(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::system_category(), what);
  return result;
}

/// A socket that `attach` has bound or connected to the address.
int socketFor(const std::string& ip, std::uint16_t port,
              int (*attach)(int, const sockaddr*, socklen_t)) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(ip.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) {
    throw std::invalid_argument(ip);
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> address(found, freeaddrinfo);
  const int descriptor =
      checked(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  const int on = 1;
  setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (attach(descriptor, address->ai_addr, address->ai_addrlen) == 0) return descriptor;
  const int cause = errno;
  close(descriptor);
  throw std::system_error(cause, std::system_category(), fmt::format("{}:{}", ip, port));
}

std::uint16_t portOf(int descriptor) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  checked(getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size), "getsockname");
  return ntohs(address.sin_port);
}

}  // namespace

bool eventually(const std::function<bool()>& condition, Duration limit) {
  const Time end = realNow() + limit;
  while (!condition()) {
    if (realNow() > end) return false;
    std::this_thread::sleep_for(3ms);
  }
  return true;
}

int Message::status() const {
  return startLine.starts_with("HTTP/1.") ? std::stoi(startLine.substr(9, 3)) : 0;
}

std::string Message::header(const std::string& name) const {
  return has(name) ? headers.lower_bound(name)->second : "";
}

std::string requestText(std::string_view method, std::string_view target, std::string_view body,
                        std::string_view headers) {
  return fmt::format("{} {} HTTP/1.1\r\n{}Content-Length: {}\r\n{}\r\n{}", method, target,
                     headers.starts_with("Host:") ? "" : "Host: localhost\r\n", body.size(),
                     headers, body);
}

std::string replyText(int status, std::string_view body, std::string_view headers) {
  return fmt::format(
      "HTTP/1.1 {} Scripted\r\nContent-Type: application/json\r\nContent-Length: {}\r\n{}\r\n{}",
      status, body.size(), headers, body);
}

std::string chunkText(std::string_view bytes) {
  return fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
}

Wire::Wire(std::uint16_t port, const std::string& ip) : descriptor_(socketFor(ip, port, connect)) {}

Wire::Wire(Wire&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), input_(std::move(other.input_)) {}

bool Wire::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

bool Wire::stirs(Duration wait) {
  pollfd watch{descriptor_, POLLIN, 0};
  return !input_.empty() || poll(&watch, 1, static_cast<int>(wait / 1ms)) > 0;
}

bool Wire::fill() {
  if (descriptor_ < 0) return false;
  pollfd watch{descriptor_, POLLIN, 0};
  if (poll(&watch, 1, kPatience / 1ms) == 0) throw std::runtime_error("the other end is silent");
  char buffer[16384];
  const ssize_t got = recv(descriptor_, buffer, sizeof buffer, 0);
  if (got > 0) input_.append(buffer, static_cast<std::size_t>(got));
  return got > 0;
}

std::string Wire::take(std::size_t bytes) {
  while (input_.size() < bytes && fill()) continue;
  std::string taken = input_.substr(0, bytes);
  input_.erase(0, bytes);
  return taken;
}

std::optional<std::string> Wire::readLine() {
  while (input_.find("\r\n") == std::string::npos) {
    if (!fill()) return std::nullopt;
  }
  std::string line = take(input_.find("\r\n"));
  take(2);
  return line;
}

Message Wire::readHead() {
  Message message{readLine().value_or("")};
  for (auto line = readLine(); line && !line->empty(); line = readLine()) {
    std::string name = line->substr(0, line->find(':'));
    const std::size_t value = std::min(line->find_first_not_of(' ', name.size() + 1), line->size());
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    message.headers.emplace(name, line->substr(value));
  }
  return message;
}

std::optional<std::string> Wire::readChunk() {
  const auto line = readLine();
  if (!line) return std::nullopt;
  std::string chunk = take(std::stoul(*line, nullptr, 16));
  return take(2) == "\r\n" ? std::optional(chunk) : std::nullopt;
}

void Wire::readBody(Message& message) {
  if (message.has("content-length")) {
    const std::size_t length = std::stoul(message.header("content-length"));
    message.body = take(length);
    message.whole = message.body.size() == length;
  } else if (message.has("transfer-encoding")) {
    auto chunk = readChunk();
    for (; chunk && !chunk->empty(); chunk = readChunk()) message.body += *chunk;
    message.whole = chunk.has_value();
  } else {
    if (message.status() >= 200 && message.status() != 204) message.body = take(std::string::npos);
    message.whole = !message.startLine.empty();
  }
}

Message Wire::read() {
  Message message = readHead();
  readBody(message);
  return message;
}

void Wire::awaitClose() {
  while (fill()) input_.clear();
}

void Wire::close() {
  const std::scoped_lock lock(closing_);
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  input_.clear();
}

void Wire::reset() {
  const linger none{1, 0};
  setsockopt(descriptor_, SOL_SOCKET, SO_LINGER, &none, sizeof none);
  close();
}

void Wire::interrupt() {
  const std::scoped_lock lock(closing_);
  shutdown(descriptor_, SHUT_RDWR);
}

Message exchange(std::uint16_t port, std::string_view method, std::string_view target,
                 std::string_view body, std::string_view headers) {
  Wire wire(port);
  wire.send(requestText(method, target, body, headers));
  return wire.read();
}

std::uint16_t unusedPort() {
  const int descriptor = socketFor("127.0.0.1", 0, bind);
  const std::uint16_t port = portOf(descriptor);
  close(descriptor);
  return port;
}

ScriptedServer::ScriptedServer(Script script)
    : listener_(socketFor("127.0.0.1", 0, bind)),
      port_(portOf(listener_)),
      script_(std::move(script)) {
  checked(listen(listener_, SOMAXCONN), "listen");
  acceptor_ = std::jthread([this] { accept(); });
}

ScriptedServer::~ScriptedServer() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
  for (Wire& wire : wires_) wire.interrupt();
  threads_.clear();
}

void ScriptedServer::play(Script script) {
  const std::scoped_lock lock(mutex_);
  script_ = std::move(script);
}

std::string ScriptedServer::url() const {
  return fmt::format("http://127.0.0.1:{}", port_);
}

std::vector<Message> ScriptedServer::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

std::size_t ScriptedServer::connections() const {
  const std::scoped_lock lock(mutex_);
  return wires_.size();
}

void ScriptedServer::accept() {
  for (;;) {
    const int descriptor = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    if (descriptor < 0) return;
    const std::scoped_lock lock(mutex_);
    ++open_;
    threads_.emplace_back([this, &wire = wires_.emplace_back(Wire::adopt(descriptor))] {
      serve(wire);
      wire.close();
      --open_;
    });
  }
}

void ScriptedServer::serve(Wire& wire) try {
  for (Message request = wire.read(); request.whole; request = wire.read()) {
    std::unique_lock lock(mutex_);
    requests_.push_back(request);
    const Script script = script_;
    lock.unlock();
    script(wire, request);
  }
} catch (const std::runtime_error&) {
  return;  // a client that stays silent is dropped, as by a real server
}

}  // namespace sluice::test
