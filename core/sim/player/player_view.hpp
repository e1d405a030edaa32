#pragma once

// The player at an instant, as the Scenarios page shows it.

#include "sim/scenario/scenario.hpp"

namespace sluice::sim {

/// A piece of a caption.
struct Span {
  enum class Kind : std::uint8_t { Words, OwnFigure, ComparedFigure };
  std::string text;
  Kind kind = Kind::Words;
};

/// The scenario's charts at one time: a value for each line of each chart, NaN if unknown.
struct Sample {
  Duration at{};
  std::vector<double> values;
};

struct SideView {
  std::vector<std::optional<double>> scorecard;  ///< in the order of the scenario's
  std::vector<Sample> samples;
};

struct SliderView {
  std::string label;
  bool isWorkers = false;  ///< else requests a second
  double value = 0;
  double max = 1;
};

struct ClientView {
  enum class State : std::uint8_t { Idle, Waiting, Streaming, Answered, WillRetry, GaveUp };
  State state = State::Idle;
  std::string question;
  std::string reply;  ///< so far; once refused, the gateway's sentence
  int status = 0;     ///< of the latest attempt; 0 while it has none
  std::string wire;   ///< "429, wait_too_long, Retry-After: 15"
  bool retried = false;
  Duration waited{};     ///< by the latest attempt, or since its refusal
  Duration retryWait{};  ///< the whole countdown
};

struct PlayerView {
  ScenarioPtr scenario;
  Duration position{};
  double speed = 1;
  bool paused = false;
  bool slowBackend = false;
  bool mayAddScraper = true;
  std::vector<Span> caption;
  std::vector<SideView> sides;  ///< in the order of the scenario's variants
  std::vector<SliderView> sliders;
  ClientView client;

  bool finished() const { return scenario->duration && position >= *scenario->duration; }
};

}  // namespace sluice::sim
