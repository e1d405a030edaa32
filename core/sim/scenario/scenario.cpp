#include "sim/scenario/scenario.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "json/text.hpp"
#include "sim/scenario/setup_reader.hpp"
#include "sim/scenario/story_reader.hpp"

namespace sluice::sim {
namespace {

constexpr std::array<std::string_view, 3> kStoryTables = {"scenario", "captions", "variants"};

Setup readVariant(const Document& document, std::string_view name, const Tree& written) {
  Tree patch = written;
  patch.erase("label");
  Tree tree = mergePatch(document.tree(), patch);
  for (const std::string_view table : kStoryTables) tree.erase(table);

  std::vector<Problem> problems;
  try {
    Setup setup;
    const Document patched(toJsonText(tree), document.name());
    const Config config = readConfig(patched, [&](Table& top) { setup = readSetup(top); });
    bindPolicy(setup, config.policy, problems);
    if (problems.empty()) return setup;
  } catch (const Invalid& invalid) {
    problems = invalid.problems();
  }
  for (Problem& problem : problems) {
    problem.path.insert(problem.path.begin(), {"variants", std::string(name)});
  }
  document.reject(std::move(problems));
}

}  // namespace

std::vector<Setup> stockVariants(const Setup& own) {
  const auto keeping = [&](const char* name, const char* label, std::optional<Unit> kept) {
    const auto prune = [&](std::vector<Limit>& limits) {
      std::erase_if(limits, [&](const Limit& limit) { return limit.unit != kept; });
    };
    Policy policy = *own.policy;
    prune(policy.limits);
    for (auto& [tenantName, tenant] : policy.tenants) {
      prune(tenant.limits);
      for (auto& [userName, user] : tenant.users) prune(user.limits);
    }
    return Setup{name, label, std::make_shared<Policy>(std::move(policy)), own.mock, own.sources};
  };
  return {own, keeping("no-limits", "No limits", std::nullopt),
          keeping("requests-only", "Request rates only", Unit::Requests)};
}

const Setup& Scenario::variant(std::string_view variantName) const {
  const auto found = std::ranges::find(variants, variantName, &Setup::name);
  if (found != variants.end()) return *found;
  std::vector<std::string_view> names;
  names.reserve(variants.size());
  for (const Setup& setup : variants) names.emplace_back(setup.name);
  throw Error(
      fmt::format("there is no variant \"{}\"; there are {}", variantName, fmt::join(names, ", ")));
}

Scenario readScenario(const Document& document) {
  Scenario scenario{.name = document.name(), .text = document.text()};
  Setup own;
  std::vector<std::pair<std::string, std::string>> written;  // each variant's name and label
  scenario.config = readConfig(document, [&](Table& top) {
    own = readSetup(top);
    Scenario unchecked;
    readStory(top, unchecked);
    top.eachNamed("variants", [&](Table& table) {
      const std::string name(table.name());
      written.emplace_back(name, table.text("label").value_or(name));
      for (const auto* key : {"queue", "limits", "plans", "models", "tenants", "traffic", "mock"}) {
        table.raw(key);
      }
    });
  });
  std::vector<Problem> problems;
  bindPolicy(own, scenario.config.policy, problems);
  if (!problems.empty()) document.reject(std::move(problems));

  own.name = "own";
  own.label = "This policy";
  scenario.variants = stockVariants(own);
  for (const auto& [name, label] : written) {
    const Path path{"variants", name};
    Setup setup = readVariant(document, name, valueAt(document.tree(), path)->as_object());
    if (setup.sources.size() != own.sources.size()) {
      document.reject({{path, "a variant may change traffic sources, but not add any"}});
    }
    if (std::ranges::count(scenario.variants, name, &Setup::name) > 0) {
      document.reject({{path, "this name is taken by a built-in variant"}});
    }
    setup.name = name;
    setup.label = label;
    scenario.variants.push_back(std::move(setup));
  }

  // The story is read once more, now that the names in its figures can be checked.
  scenario.title = std::filesystem::path(document.name()).stem().string();
  Tree story;
  for (const auto* table : {"scenario", "captions"}) {
    if (const auto* value = document.tree().if_contains(table)) story[table] = *value;
  }
  problems = Table::read(story, [&](Table& top) { readStory(top, scenario); });
  if (!problems.empty()) document.reject(std::move(problems));
  return scenario;
}

Config loadConfig(const std::filesystem::path& file) {
  return readScenario(Document::load(file)).config;
}

ScenarioPtr loadScenario(std::string_view nameOrFile) {
  std::vector<std::string_view> names;
  for (const auto& [name, text] : shippedScenarios()) {
    if (name == nameOrFile) {
      return std::make_shared<Scenario>(readScenario({std::string(text), std::string(name)}));
    }
    names.push_back(name);
  }
  const std::filesystem::path file(nameOrFile);
  std::error_code ignored;
  if (!file.has_extension() && !file.has_parent_path() && !exists(file, ignored)) {
    throw Error(fmt::format("there is no scenario or file \"{}\"; the scenarios are {}", nameOrFile,
                            fmt::join(names, ", ")));
  }
  return std::make_shared<Scenario>(readScenario(Document::load(file)));
}

}  // namespace sluice::sim
