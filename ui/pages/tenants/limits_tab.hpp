#pragma once

#include <QWidget>

#include "ui/pages/console.hpp"

namespace sluice::ui {

class Chart;
class Table;

/// Each limit's state, and the chosen one's level and demand over time.
class LimitsTab : public QWidget {
public:
  explicit LimitsTab(Console& console);

  void refresh(const telemetry::DetailPtr& detail);

private:
  const telemetry::LimitView* chosen() const;
  void showCharts();

  Console& console_;
  telemetry::DetailPtr detail_;
  telemetry::Series series_;
  QString seriesOf_;  ///< the tenant, or empty for all traffic
  Table* limits_;
  Chart* level_;
  Chart* demand_;
  QWidget* charts_;
  Feed* feed_;
};

}  // namespace sluice::ui
