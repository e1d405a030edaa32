#pragma once

#include <span>

#include "policy/config.hpp"
#include "sim/mock_model.hpp"
#include "sim/scenario/figure.hpp"
#include "sim/scenario/source.hpp"

namespace sluice::sim {

/// All that a run depends on, but for its seed.
struct Setup {
  std::string name;
  std::string label;
  PolicyPtr policy;
  MockSettings mock;
  std::vector<Source> sources;
};

/// The last caption whose time has come and whose conditions hold is shown.
struct Caption {
  Duration at{};
  std::vector<Condition> when;
  std::vector<Phrase> text;
};

struct LabelledFigure {
  std::string label;
  Figure figure;
};

struct Chart {
  std::string title;
  std::vector<LabelledFigure> lines;  ///< of one Scale

  Scale scale() const { return scaleOf(lines.front().figure.measure); }
};

/// The end user whom the client pane shows.
struct ClientScript {
  std::size_t source = 0;  ///< whose tenant and sizes it has; also the one that a spike hits
  std::string title = "What a user sees";
  std::string user = "you";
  std::string question = "Are you there?";
  std::string answer;
  std::optional<Duration> every;  ///< it asks by itself this long after each answer or refusal
};

/// A config with traffic, a mock backend, and what the player says about them.
struct Scenario {
  std::string name;  ///< what `loadScenario` takes: a shipped name, or the file's path
  std::string text;  ///< as it was written, comments and all
  std::string title;
  std::string lesson;
  std::optional<Duration> duration;  ///< none: it plays without end
  Duration warmUp{};                 ///< traffic that has run before the start
  Duration window = 4s;              ///< what recent figures look back on
  Config config;
  /// The file as it stands, then `no-limits`, `requests-only` and the file's own variants.
  std::vector<Setup> variants;
  std::optional<std::size_t> compare;  ///< the variant that the player opens beside the file's own
  std::vector<Caption> captions;
  std::vector<LabelledFigure> scorecard;
  std::vector<Chart> charts;
  ClientScript client;

  const Setup& own() const { return variants.front(); }
  const Setup& variant(std::string_view variantName) const;  ///< throws an Error if there is none
};

using ScenarioPtr = std::shared_ptr<const Scenario>;

/// `own`, then the same with no limits, and with only those on the rate of requests.
std::vector<Setup> stockVariants(const Setup& own);

/// Any config is a scenario, perhaps with no traffic. Throws Invalid with every problem.
Scenario readScenario(const Document& document);

/// A config file, which may have a scenario's tables too. Throws an Error.
Config loadConfig(const std::filesystem::path& file);

/// A shipped scenario, or else a file. Throws an Error with the cause, and the line if it has one.
ScenarioPtr loadScenario(std::string_view nameOrFile);

struct ShippedScenario {
  std::string_view name;
  std::string_view text;
};

/// `demo` first, then the lessons in the order to watch them.
std::span<const ShippedScenario> shippedScenarios();

}  // namespace sluice::sim
