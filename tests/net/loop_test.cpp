#include "net/loop.hpp"

#include <csignal>

#include "net/http.hpp"
#include "net/ip.hpp"
#include "support/catch.hpp"

namespace sluice::test {

TEST_CASE("a loop runs tasks in the order of their times, and none early") {
  net::Loop loop;
  std::string order;
  const Time start = loop.now();
  loop.at(start + 24h * 365 * 1000, [&] { order += "never"; });
  loop.at(start + 30ms, [&] { loop.stop(); });
  loop.at(start + 10ms, [&] {
    order += 'b';
    loop.at(start + 20ms, [&] { order += 'c'; });
  });
  loop.at(start - 1s, [&] { order += loop.isCurrent() ? 'a' : '?'; });
  CHECK(order.empty());
  loop.run();
  CHECK(order == "abc");
  CHECK(loop.now() >= start + 30ms);
  CHECK_FALSE(loop.isCurrent());
}

TEST_CASE("a loop hears a signal each time") {
  net::Loop loop;
  int heard = 0;
  loop.onSignal(SIGUSR1, [&] {
    ++heard;
    loop.stop();
  });
  for (int i = 1; i <= 2; ++i) {
    std::raise(SIGUSR1);
    loop.run();
    CHECK(heard == i);
  }
}

TEST_CASE("an address has one spelling, however a proxy wrote it") {
  const auto spelled = [](std::string_view text) {
    return net::formatIp(net::parseForwardedIp(text).value());
  };
  CHECK(spelled("192.0.2.1:4711") == "192.0.2.1");
  CHECK(spelled("::ffff:192.0.2.1") == "192.0.2.1");
  CHECK(spelled("[2001:DB8:0::1]:80") == "2001:db8::1");
  CHECK_FALSE(net::parseForwardedIp("unknown"));
}

TEST_CASE("a header's value cannot start another line") {
  std::string lines;
  net::appendHeader(lines, "x-name", "a\r\nx-forged: b");
  CHECK(lines == "x-name: a  x-forged: b\r\n");
}

}  // namespace sluice::test
