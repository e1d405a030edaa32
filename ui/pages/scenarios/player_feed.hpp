#pragma once

#include <QTimer>

#include "sim/player/player_view.hpp"
#include "ui/link/session.hpp"

namespace sluice::ui {

/// Brings the player's view over from its thread, once a frame while it plays. It never waits for
/// that thread: each frame shows the answer to the one before.
class PlayerFeed {
public:
  PlayerFeed(Session& session, std::function<void(const sim::PlayerView&)> take);

  void start();
  void stop() { timer_.stop(); }

  /// Runs `task` on the player's thread, and shows what it did without delay.
  void send(std::function<void(sim::Player&)> task);

private:
  struct Mailbox;
  void ask();
  void frame();

  Session& session_;
  std::function<void(const sim::PlayerView&)> take_;
  std::shared_ptr<Mailbox> mailbox_;
  QTimer timer_;
};

}  // namespace sluice::ui
