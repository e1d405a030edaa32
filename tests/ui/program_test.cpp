#include <QImage>
#include <csignal>

#include "rig.hpp"

namespace sluice::test {
namespace {

std::vector<std::string> consoleCommand(std::initializer_list<std::string> arguments) {
  startQt();
  std::vector<std::string> command = {programPath("sluice")};
  command.insert(command.end(), arguments);
  return command;
}

}  // namespace

TEST_CASE("sluice --screenshot saves the window at the size and in the theme asked for") {
  const TempDir folder;
  const std::string file = folder.path() / "out.png";
  Process program(
      consoleCommand({"--scenario", "eleventh-request", "--listen", "127.0.0.1:0", "--theme",
                      "dark", "--size", "1280x720", "--screenshot", file, "--after", "300ms"}));
  REQUIRE(program.wait() == 0);
  const QImage picture(ui::qs(file));
  CHECK(picture.size() == QSize(1280, 720));
  CHECK(picture.pixelColor(2, 2) == QColor(0x1C, 0x20, 0x26));
}

TEST_CASE("sluice names what is wrong with its arguments") {
  const auto complaint = [](std::initializer_list<std::string> arguments) {
    Process program(consoleCommand(arguments));
    CHECK(program.wait() != 0);
    return program.output();
  };
  const TempDir folder;
  CHECK_THAT(complaint({"--config", folder.write("c.toml", "version = 1\n[limts]\n")}),
             hasText("c.toml:2"));
  CHECK_THAT(complaint({"--page", "nowhere"}), hasText("overview"));
  CHECK_THAT(complaint({"--connect", "ftp://localhost"}), hasText("ftp://localhost"));
}

TEST_CASE("sluice drains and exits cleanly on SIGTERM") {
  const TempDir folder;
  const std::uint16_t port = unusedPort();
  Process program(
      consoleCommand({"--upstream", "mock", "--state-dir", folder.path() / "state", "--listen",
                      std::to_string(port), "--admin-listen", "127.0.0.1:0"}));
  REQUIRE(eventually([&] {
    try {
      return exchange(port, "GET", "/v1/models").status() == 200;
    } catch (const std::exception&) {
      return false;
    }
  }));
  program.signal(SIGTERM);
  CHECK(program.wait() == 0);
}

}  // namespace sluice::test
