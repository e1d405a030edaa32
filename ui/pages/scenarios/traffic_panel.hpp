#pragma once

#include "ui/pages/scenarios/player_feed.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/slider.hpp"

class QVBoxLayout;

namespace sluice::ui {

/// A slider for each traffic source, and the troubles that a presenter can cause.
class TrafficPanel : public QWidget {
  Q_OBJECT

public:
  explicit TrafficPanel(PlayerFeed& feed);

  void refresh(const sim::PlayerView& view);

private:
  struct Row {
    Slider* slider = nullptr;
    Label* value = nullptr;
  };
  void addRow(const sim::SliderView& source);

  PlayerFeed& feed_;
  QVBoxLayout* list_;
  Button* scraper_;
  Button* slow_;
  sim::ScenarioPtr scenario_;
  std::vector<Row> rows_;
  bool isSlow_ = false;
};

}  // namespace sluice::ui
