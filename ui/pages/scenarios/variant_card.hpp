#pragma once

#include "sim/player/player_view.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/combo_box.hpp"
#include "ui/widgets/label.hpp"

namespace sluice::ui {

/// One side of the split view: a choice of variant, with its scorecard and charts.
class VariantCard : public Card {
  Q_OBJECT

public:
  VariantCard(const QString& name, const sim::Scenario& scenario, std::size_t variant,
              ChartAxis& axis);

  /// `view` is of the scenario that this was made for. Waits are drawn against `maxWait`.
  void refresh(const sim::PlayerView& view, Duration maxWait);

  const std::vector<Chart*>& charts() const { return charts_; }

private:
  void plot(const sim::Scenario& scenario, const std::vector<sim::Sample>& samples);

  ComboBox* variant_;
  std::vector<Label*> scores_;
  std::vector<Chart*> charts_;
  std::optional<Duration> plottedTo_;
};

}  // namespace sluice::ui
