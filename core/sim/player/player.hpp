#pragma once

#include "admission/engine.hpp"
#include "sim/player/play_clock.hpp"
#include "sim/player/player_view.hpp"

namespace sluice::sim {

/// Plays a scenario's traffic through an Engine that may serve a real port too, and the same
/// arrivals through each of its variants on engines of their own. It belongs to the clock's thread.
/// To start again, make a new Engine and a new Player.
class Player {
public:
  /// The scenario starts `scenario->warmUp` from now, or if it has an end, at the next whole minute
  /// after that. The Player observes `engine`, which must not
  /// be called once the Player is gone.
  Player(ScenarioPtr scenario, PlayClock& clock, Engine& engine, std::uint64_t seed = kDefaultSeed);
  ~Player();

  /// Runs the clock to the scenario's start.
  void warmUp();

  /// The backend of the simulated traffic, for real requests to share.
  MockModel& mock();

  /// Plays on at 1×, so that the waits told to a real client are true.
  void onRealRequest();

  void setPaused(bool paused);
  void setSpeed(double speed);

  /// Holds the source of `PlayerView::sliders[index]` at `value`, in place of its ramps and spikes.
  void setSlider(std::size_t index, double value);
  void addSpike();
  void addScraper();
  void setSlowBackend(bool slow);

  /// Sends a request from the client pane, in place of any that it has open.
  void ask(std::string question);

  PlayerView view() const;

private:
  class Show;
  std::unique_ptr<Show> show_;
};

}  // namespace sluice::sim
