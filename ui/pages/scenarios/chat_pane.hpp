#pragma once

#include "ui/pages/scenarios/player_feed.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/label.hpp"

namespace sluice::ui {

/// What an end user sees: the stream, or a notice with a countdown to its one retry.
class ChatPane : public QWidget {
  Q_OBJECT

public:
  explicit ChatPane(PlayerFeed& feed);

  void refresh(const sim::PlayerView& view);

private:
  class Bubble;
  void send();
  void showReply(const sim::ClientView& client);

  PlayerFeed& feed_;
  Label* title_;
  Label* hint_;
  Label* question_;
  Label* notice_;
  Label* reply_;
  BucketBar* countdown_;
  Bubble* asked_;
  Bubble* answered_;
  Label* wire_;
  Field* field_;
  std::string stockQuestion_;
};

}  // namespace sluice::ui
