#pragma once

#include "sim/player/player_view.hpp"
#include "sim/world.hpp"

namespace sluice::sim {

/// One variant of a playing scenario, and the figures that can be read off it.
class Stage {
public:
  static constexpr Duration kSampleStep = 500ms;

  /// With no `engine` it makes one of its own.
  Stage(const Scenario& scenario, const Setup& setup, Scheduler& clock, Engine* engine,
        const RunOptions& options);

  World& world() { return world_; }

  /// To be called every kSampleStep. Figures stay as they are in between.
  void sample(Duration position);

  std::optional<double> read(const Figure& figure);
  SideView view();

private:
  /// One source's part of the run.
  struct Account {
    std::deque<Tally> steps;  ///< those in the window
    Tally recent;
    Tally total;  ///< since the start
  };
  struct Reading;

  Reading gather(std::string_view subject);
  std::optional<double> left(const Reading& reading, std::string_view limitName);

  const Scenario& scenario_;
  Scheduler& clock_;
  std::unique_ptr<Sandbox> sandbox_;
  World world_;
  std::vector<Account> accounts_;
  std::deque<Sample> samples_;
  std::optional<EngineStatus> status_;  ///< taken at most once a step, and only if a figure asks
};

}  // namespace sluice::sim
