// The manual's commands, taken from its pages and run by a shell. Only the ports are changed.

#include <csignal>
#include <regex>

#include <fmt/format.h>

#include "base/file.hpp"
#include "support/catch.hpp"
#include "support/daemon.hpp"

namespace sluice::test {
namespace {

/// The fenced block of a page that holds `words`.
std::string blockWith(std::string_view page, std::string_view words) {
  const std::string text = readFile(sourcePath(page));
  const std::size_t at = text.find(words);
  REQUIRE(at != std::string::npos);
  const std::size_t begin = text.find('\n', text.rfind("```", at)) + 1;
  return text.substr(begin, text.find("```", at) - begin);
}

std::string withPort(const std::string& script, int usual, std::uint16_t port) {
  return std::regex_replace(script, std::regex(fmt::format(":{}", usual)),
                            fmt::format(":{}", port));
}

/// In `folder`, with the built programs on the PATH. It stops at the first command that fails.
std::vector<std::string> shellFor(const std::string& script, const TempDir& folder) {
  return {"bash", "-ec",
          fmt::format("PATH='{}':$PATH; export XDG_STATE_HOME='{}'; cd \"$XDG_STATE_HOME\"\n{}",
                      std::filesystem::path(programPath("sluiced")).parent_path().string(),
                      folder.path().string(), script)};
}

std::string outputOf(const std::string& script, const TempDir& folder = {}) {
  Process shell(shellFor(script, folder), kTokens);
  const int status = shell.wait();
  INFO(script << shell.output());
  CHECK(status == 0);
  return shell.output();
}

std::ptrdiff_t timesIn(const std::string& text, const std::string& pattern) {
  const std::regex regex(pattern);
  return std::distance(std::sregex_iterator(text.begin(), text.end(), regex), {});
}

}  // namespace

TEST_CASE("the README's ten requests meet the demo's burst of five") {
  const Daemon demo("");
  const std::string replies =
      outputOf(withPort(blockWith("README.md", "seq 10"), 8080, demo.port()));
  const auto answered = timesIn(replies, "completion_tokens");
  CHECK(answered >= 5);
  CHECK(answered < 10);
  CHECK(answered + timesIn(replies, R"(\{"error")") == 10);
}

TEST_CASE("the manual's gateway in front of a server answers the manual's request") {
  const TempDir folder;
  Process server({programPath("sluiced"), "mock", "--instant", "--listen", "127.0.0.1:0"});
  const auto portIn = [](Process& process, const std::string& before) {
    return static_cast<std::uint16_t>(std::stoi(process.await(before + R"(\S+:(\d+)[;\n])")));
  };
  const std::string block = blockWith("docs/gateway.md", "sluiced serve --upstream");
  const std::size_t firstLine = block.find('\n');
  Process gateway(
      shellFor(fmt::format("exec {} --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0",
                           withPort(block.substr(0, firstLine), 8000, portIn(server, "http://"))),
               folder));
  CHECK_THAT(outputOf(withPort(block.substr(firstLine), 8080, portIn(gateway, "listening on "))),
             hasText("assistant"));
}

TEST_CASE("the manual's admin calls read the status and change a limit") {
  const Daemon daemon("upstreams.main.url = 'mock'\ntenants.acme.anonymous = true");
  CHECK_THAT(outputOf(withPort(blockWith("docs/api.md", "-X PATCH"), 8081, daemon.adminPort())),
             hasText("\"tenants\"") && hasText("\"done\""));
  CHECK_THAT(daemon.command({"policy", "get"}).out, hasText("30k/min"));
}

TEST_CASE("the manual's scenario runs, and so does its policy for traces") {
  const TempDir folder;
  folder.write("lunch.toml", blockWith("docs/simulator.md", "Lunchtime"));
  folder.write("mine.toml", blockWith("docs/simulator.md", "tenants.code = {}"));
  folder.write("monday.csv", "time_s,input_tokens,output_tokens\n0,100,20\n1,200,30\n");
  folder.write("code.jsonl", R"({"timestamp": 0, "input_length": 50, "output_length": 5})");
  const std::string commands = blockWith("docs/simulator.md", "--trace chat=monday.csv");
  CHECK_THAT(outputOf(commands.substr(commands.rfind("sluiced")), folder),
             hasText("\nchat ") && hasText("\ncode "));
  CHECK_THAT(
      outputOf("sluiced check lunch.toml; sluiced simulate lunch.toml --variant no-limits", folder),
      hasText("\ncanteen "));
}

TEST_CASE("the manual's fleet admits ten of twelve between its three gateways") {
  // Below the range that the kernel hands out, since the script needs seven in a row.
  const int firstPort = 20'000 + getpid() % 1000 * 10;
  Process fleet({sourcePath("resources/fleet/try.sh"), std::to_string(firstPort)},
                {"SLUICED=" + std::string(programPath("sluiced"))});
  fleet.await("(Ctrl-C)");
  CHECK(timesIn(fleet.output(), ": 200\n") == 10);
  CHECK(timesIn(fleet.output(), ": 429\n") == 2);
  fleet.signal(SIGTERM);
  fleet.wait();
}

}  // namespace sluice::test
