#include "sim/scenario/scenario.hpp"

#include <filesystem>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace sluice::sim {
namespace {

constexpr std::string_view kSmallScenario = R"(version = 1
[tenants.app]
limits.rpm = { requests = "60/min" }
[traffic.web]
tenant = "app"
rate = "0.5/s"
)";

Scenario smallScenarioWith(std::string_view more) {
  return readScenario({std::string(kSmallScenario) + std::string(more), "mine.toml"});
}

TEST_CASE("every file in resources/scenarios is shipped, loads, and takes real requests") {
  const auto folder = test::sourcePath("resources/scenarios");
  CHECK(std::distance(std::filesystem::directory_iterator(folder), {}) ==
        std::ssize(shippedScenarios()));
  for (const auto& [name, text] : shippedScenarios()) {
    const auto scenario = loadScenario(name);
    CHECK_FALSE(scenario->captions.empty());
    CHECK(scenario->duration.value_or(0s) < 2min);
    CHECK(scenario->config.policy->tenants.at("guest").anonymous);
  }
}

TEST_CASE("a broken scenario gets its line and the cause") {
  const auto [more, message] = GENERATE(table<std::string, std::string>({
      {"patiense = \"5s\"", "did you mean \"patience\""},
      {"input = { median = 100 }", "p95"},
      {"input = { min = 9, max = 3 }", "input.max"},
      {"workers = 4", "a source with workers has no rate"},
      {"retry = \"soon\"", "at-once"},
      {"ramps = [{ at = \"1s\" }]", "to"},
      {"key = \"web\"", "app has no key \"web\""},
      {"[traffic.ap]\nrate = \"1/s\"", "did you mean \"app\""},
      {"[traffic.app]", "give a rate, workers or a script"},
      {"rate = = 3", ""},
  }));
  CAPTURE(more);
  CHECK_THROWS_WITH(smallScenarioWith(more), hasText("mine.toml:7:") && hasText(message));
}

TEST_CASE("a figure or a variant that names nothing is an error on its line") {
  const auto [more, message] = GENERATE(table<std::string, std::string>({
      {"[[captions]]\ntext = \"{ofered}\"", "did you mean \"offered\""},
      {"[[captions]]\ntext = \"{wep.offered}\"", "no source or tenant"},
      {"[[captions]]\ntext = \"{left(tpm)}\"", "no limit \"tpm\""},
      {"[[captions]]\ntext = \"{none:offered}\"", "no variant \"none\""},
      {"[[captions]]\ntext = \"{offered\"", "has no }"},
      {"[[captions]]\nwhen = \"offered\"\ntext = \"a\"", "< or >"},
      {"[scenario]\ncompare = \"other\"", "no variant \"other\""},
      {"[variants.v]\ntenants.app.weight = -1", "variants.v.tenants.app.weight"},
  }));
  CAPTURE(more);
  CHECK_THROWS_WITH(smallScenarioWith(more), hasText("mine.toml:8:") && hasText(message));
}

TEST_CASE("a variant patches the file, and the built-in ones take limits away") {
  const Scenario scenario = smallScenarioWith(R"(
[limits]
gpu = { concurrency = 4 }
[variants.pushy]
traffic.web.retries = 3
)");
  CHECK(scenario.own().sources.at(0).rate == 0.5);
  CHECK(scenario.variant("pushy").sources.at(0).habits.retries == 3);
  CHECK(scenario.variant("pushy").policy->limits.size() == 1);
  CHECK(scenario.variant("requests-only").policy->limits.empty());
  CHECK(scenario.variant("requests-only").policy->tenants.at("app").limits.size() == 1);
  CHECK(scenario.variant("no-limits").policy->tenants.at("app").limits.empty());
}

TEST_CASE("an unknown scenario's message lists the shipped ones") {
  CHECK_THROWS_WITH(loadScenario("deadline"), hasText("deadline-day"));
}

TEST_CASE("a source's rate follows its ramps, spikes and wave") {
  Source source{.rate = 10, .ramps = {{10s, 10s, 30}}, .spikes = {{40s, 5s, 60s, 2}}};
  CHECK(source.rateAt(5s) == 10);
  CHECK(source.rateAt(15s) == 20);
  CHECK(source.rateAt(44s) == 60);
  CHECK(source.rateAt(45s) == 30);
  CHECK(source.rateAt(101s) == 60);
  CHECK(source.rateAt(-19s) == 20);
  source.wave = {4s, 0.5};
  CHECK(source.rateAt(1s) == Approx(15));
  CHECK(source.peakRate() == 90);
}

}  // namespace
}  // namespace sluice::sim
