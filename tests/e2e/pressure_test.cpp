// The built gateway, with less of something than its clients ask for.

#include <fstream>

#include <fmt/format.h>
#include <sys/resource.h>

#include "support/catch.hpp"
#include "support/daemon.hpp"

namespace sluice::test {
namespace {

const std::string kOpenToAll =
    "[upstreams.main]\nurl = 'mock'\n[mock]\ninstant = true\n"
    "[tenants.all]\nanonymous = true\nlimits.slots = { concurrency = 1 }\n";

std::int64_t peakKilobytes(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  status >> word;
  return std::stoll(word);
}

}  // namespace

TEST_CASE("out of file descriptors, the gateway sheds load and then recovers") {
  Daemon daemon(kOpenToAll);
  // UBSan needs a descriptor of its own the first time that it checks each class.
  REQUIRE(daemon.complete().status() == 200);
  const rlimit few{100, 100};
  REQUIRE(prlimit(daemon.process().id(), RLIMIT_NOFILE, &few, nullptr) == 0);
  {
    std::vector<Wire> hoard;
    hoard.reserve(150);
    for (int i = 0; i < 150; ++i) hoard.emplace_back(daemon.port());
    const Message shed = hoard.back().read();
    CHECK(shed.status() == 503);
    CHECK(shed.has("retry-after"));
    CHECK_THAT(shed.body, hasText("file descriptors"));
  }
  CHECK(eventually([&] { return daemon.complete().status() == 200; }));
}

TEST_CASE("requests past the stated limits are refused without being held in memory") {
  Daemon daemon(kOpenToAll);
  REQUIRE(daemon.complete().status() == 200);
  const std::int64_t before = peakKilobytes(daemon.process().id());
  const std::string head = "POST /v1/completions HTTP/1.1\r\nHost: localhost\r\n";
  const std::string megabyte(1 << 20, 'x');
  const auto statusAfter = [&](const std::string& start) {
    Wire wire(daemon.port());
    wire.send(start);
    for (int i = 0; i < 100; ++i) wire.send(megabyte);
    return wire.read().status();
  };
  CHECK(statusAfter(head + "Content-Length: 5000000000\r\n\r\n") == 413);
  CHECK(statusAfter(head + "Transfer-Encoding: chunked\r\n\r\nfffffff\r\n") == 413);
  CHECK(statusAfter(head + "X-Long: ") == 431);
  CHECK(statusAfter("POST /") == 431);

  std::vector<Wire> promisers;
  promisers.reserve(200);
  for (int i = 0; i < 200; ++i) {
    promisers.emplace_back(daemon.port()).send(head + "Content-Length: 60000000\r\n\r\n{");
  }
  CHECK(daemon.complete().status() == 200);
  CHECK(peakKilobytes(daemon.process().id()) - before < 40'000);
}

}  // namespace sluice::test
