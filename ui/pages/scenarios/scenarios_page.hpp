#pragma once

#include "ui/pages/page.hpp"
#include "ui/pages/scenarios/player_feed.hpp"

class QHBoxLayout;

namespace sluice::ui {

class Banner;
class ChatPane;
class Label;
class TrafficPanel;
class TransportBar;
class VariantCard;

/// The player: a scenario with its captions, alone or beside the same arrivals under other limits.
class ScenariosPage : public Page {
  Q_OBJECT

public:
  explicit ScenariosPage(Console& console);

  /// It follows the player, which moves more often than snapshots come.
  void refresh(const telemetry::SnapshotPtr&) override {}
  bool hasSidePane() const override { return console_.session().hasPlayer(); }
  QWidget* sidePane() override;

protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

private:
  void open(const QString& nameOrFile);
  void saveCopy();
  void take(const sim::PlayerView& view);
  void arrangeFor(const sim::Scenario& scenario);
  void showCaption(const std::vector<sim::Span>& caption);
  void showCharts(const sim::PlayerView& view);

  Console& console_;
  PlayerFeed feed_;
  ChartAxis axis_{ChartAxis::Kind::Elapsed};
  sim::ScenarioPtr scenario_;
  TransportBar* transport_ = nullptr;
  Banner* problem_ = nullptr;
  Label* caption_ = nullptr;
  QHBoxLayout* sides_ = nullptr;
  VariantCard* left_ = nullptr;
  VariantCard* right_ = nullptr;
  TrafficPanel* traffic_ = nullptr;
  ChatPane* chat_ = nullptr;
};

}  // namespace sluice::ui
