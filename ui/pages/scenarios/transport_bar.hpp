#pragma once

#include "ui/pages/scenarios/player_feed.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/combo_box.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/label.hpp"

namespace sluice::ui {

/// Which scenario plays, how fast, and how far it has come.
class TransportBar : public QWidget {
  Q_OBJECT

public:
  explicit TransportBar(PlayerFeed& feed);

  void refresh(const sim::PlayerView& view);
  void setSplit(bool split) { split_->setCurrent(split ? 1 : 0); }

Q_SIGNALS:
  void openAsked(const QString& nameOrFile);
  void copyAsked();
  void splitChosen(bool split);

private:
  void listScenarios();
  void choose(int index);
  void chooseFile();
  void togglePlay();

  PlayerFeed& feed_;
  ComboBox* menu_;
  Button* play_;
  BucketBar* progress_;
  Label* time_;
  Choice* speed_;
  Choice* split_;
  sim::ScenarioPtr scenario_;
  bool paused_ = false;
  bool finished_ = false;
};

}  // namespace sluice::ui
