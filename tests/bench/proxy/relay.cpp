// bench_relay PORT UPSTREAM_PORT
// The floor for any proxy: it copies bytes between two loopback sockets and looks at none of them.

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <string>

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <unistd.h>

namespace {

sockaddr_in loopback(const char* port) {
  return {AF_INET, htons(static_cast<std::uint16_t>(std::stoi(port))), {htonl(INADDR_LOOPBACK)}};
}

void watch(int poller, int from, int to) {
  const int on = 1;
  setsockopt(from, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  epoll_event event{
      EPOLLIN, {.u64 = static_cast<std::uint64_t>(from) << 32 | static_cast<std::uint32_t>(to)}};
  epoll_ctl(poller, EPOLL_CTL_ADD, from, &event);
}

void pair(int poller, int client, const sockaddr_in& upstream) {
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(server, reinterpret_cast<const sockaddr*>(&upstream), sizeof upstream) != 0) {
    std::perror("connect");
  }
  watch(poller, client, server);
  watch(poller, server, client);
}

/// False if it closed the pair. Sends block, which costs nothing while both sides keep up.
bool copy(int from, int to) {
  static std::array<char, 65536> buffer;
  const ssize_t got = recv(from, buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (got > 0) {
    send(to, buffer.data(), static_cast<std::size_t>(got), MSG_NOSIGNAL);
  } else if (got == 0 || errno != EAGAIN) {
    close(from);
    close(to);
    return false;
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const sockaddr_in own = loopback(arguments[1]);
  const sockaddr_in upstream = loopback(arguments[2]);
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, reinterpret_cast<const sockaddr*>(&own), sizeof own) != 0 ||
      listen(listener, SOMAXCONN) != 0) {
    std::perror("listen");
    return 1;
  }
  const int poller = epoll_create1(0);
  watch(poller, listener, listener);
  for (std::array<epoll_event, 128> events{};;) {
    const int ready = epoll_wait(poller, events.data(), events.size(), -1);
    for (int i = 0; i < ready; ++i) {
      const std::uint64_t ends = events[static_cast<std::size_t>(i)].data.u64;
      const auto from = static_cast<int>(ends >> 32);
      if (from == listener) {
        pair(poller, accept(listener, nullptr, nullptr), upstream);
      } else if (!copy(from, static_cast<int>(ends))) {
        break;  // later events may name a closed socket; the live ones will be reported again
      }
    }
  }
}
