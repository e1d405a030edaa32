#pragma once

#include "ui/pages/console.hpp"

namespace sluice::ui {

class BarChart;
class Choice;
class Table;
class UsagePane;

/// Usage and spend by tenant over hours, days or months.
class UsageView : public QWidget {
public:
  UsageView(Console& console, UsagePane& pane);

  /// Its choices and its export, for the page's top line.
  QWidget* controls() const { return controls_; }

private:
  admin::Grain grain() const;
  admin::Call<std::vector<telemetry::UsageRow>> question();
  void take(std::vector<telemetry::UsageRow> rows);
  void startOver();
  void showUsage();

  Console& console_;
  UsagePane& pane_;
  std::vector<telemetry::UsageRow> rows_;
  std::vector<Time> periods_;
  /// Rows that start before this no longer change, and are not asked for again.
  Time settledBefore_{};
  Time askedAt_{};
  Choice* grain_;
  Choice* measure_;
  QWidget* controls_;
  BarChart* chart_;
  Table* tenants_;
  Feed* feed_;
};

}  // namespace sluice::ui
