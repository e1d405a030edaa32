#include "ui/pages/scenarios/player_feed.hpp"

#include <mutex>

#include "sim/player/player.hpp"

namespace sluice::ui {
namespace {

constexpr auto kFastFrame = 20ms;
/// At 1× the charts gain two points a second, and only the client pane moves faster.
constexpr auto kSlowFrame = 50ms;
constexpr auto kPausedFrame = 200ms;

}  // namespace

struct PlayerFeed::Mailbox {
  std::mutex mutex;
  std::optional<sim::PlayerView> view;
};

PlayerFeed::PlayerFeed(Session& session, std::function<void(const sim::PlayerView&)> take)
    : session_(session), take_(std::move(take)) {
  timer_.setTimerType(Qt::PreciseTimer);
  timer_.callOnTimeout([this] { frame(); });
}

void PlayerFeed::start() {
  ask();
  timer_.start(kFastFrame);
}

void PlayerFeed::send(std::function<void(sim::Player&)> task) {
  session_.withPlayer(std::move(task));
  if (timer_.intervalAsDuration() == kPausedFrame) start();
}

/// A new mailbox each time, so that a late answer can never follow a newer one.
void PlayerFeed::ask() {
  mailbox_ = std::make_shared<Mailbox>();
  session_.withPlayer([mailbox = mailbox_](sim::Player& player) {
    sim::PlayerView view = player.view();
    const std::scoped_lock lock(mailbox->mutex);
    mailbox->view = std::move(view);
  });
}

void PlayerFeed::frame() {
  // With no other holder, the question has been answered, or was dropped with its scenario.
  if (mailbox_.use_count() > 1) return;
  std::unique_lock lock(mailbox_->mutex);
  const std::optional<sim::PlayerView> view = std::move(mailbox_->view);
  lock.unlock();
  ask();
  const auto pace = !view || view->paused ? kPausedFrame
                    : view->speed > 1     ? kFastFrame
                                          : kSlowFrame;
  if (pace != timer_.intervalAsDuration()) timer_.setInterval(pace);
  if (view) take_(*view);
}

}  // namespace sluice::ui
