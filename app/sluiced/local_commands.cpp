#include "sluiced/local_commands.hpp"

#include <csignal>

#include <fmt/format.h>

#include "base/file.hpp"
#include "gateway/mock_server.hpp"
#include "host/host.hpp"
#include "llm/tokenizer.hpp"
#include "net/listener.hpp"
#include "sim/scenario/scenario.hpp"

namespace sluice::app {

namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

void serve(const host::Options& options) {
  host::Host host(options);
  const telemetry::GatewayInfo& info = host.info();
  const auto url = fmt::format("{}://{}", info.tls ? "https" : "http", info.address);
  fmt::print("Sluice {} is listening on {}\n", info.version, url);
  if (!info.adminAddress.empty()) {
    fmt::print("The admin API is on {}; {}\n", info.adminAddress, host.tokenAdvice());
  }
  if (info.simulated) {
    fmt::print(
        "It is playing \"{}\" on a mock backend, and stores nothing. Try:\n"
        "  curl {}/v1/completions -H 'Content-Type: application/json' "
        "-d '{{\"prompt\":\"hello\",\"max_tokens\":10}}'\n",
        info.name, url);
  }
  std::fflush(stdout);
  host.wait();
}

void check(const std::filesystem::path& file) {
  const Config config = sim::loadConfig(file);
  fmt::print("{} is valid: {}, {}\n", file.string(),
             counted(config.policy->tenants.size(), "tenant"),
             counted(config.settings.upstreams.size(), "upstream"));
}

void mock(const MockOptions& options) {
  auto settings = options.instant ? sim::MockSettings::instant() : sim::MockSettings{};
  if (!options.config.empty())
    settings = sim::readScenario(Document::load(options.config)).own().mock;

  net::raiseDescriptorLimit();
  net::Loop loop;
  sim::MockModel model(loop, settings);
  const gateway::MockServer server(loop, model, parseAddress(options.listen));
  for (const int signal : {SIGTERM, SIGINT}) loop.onSignal(signal, [&] { loop.stop(); });
  fmt::print("The mock backend is listening on http://{}\n", formatAddress(server.address()));
  std::fflush(stdout);
  loop.run();
}

void count(TokenizerKind tokenizer, const std::filesystem::path& file) {
  fmt::print("{}\n", llm::countTokens(tokenizer, readFile(file == "-" ? "/dev/stdin" : file)));
}

}  // namespace sluice::app
