#pragma once

#include "sim/what_if/suggest.hpp"
#include "ui/models/limit_edit.hpp"
#include "ui/pages/console.hpp"

namespace sluice::ui {

class Button;
class Chart;
class Choice;
class Label;

/// Plots what a limit would have refused against its value, and lets the operator pick a point.
class SuggestPanel : public QWidget {
  Q_OBJECT

public:
  SuggestPanel(Console& console, LimitKey key);
  ~SuggestPanel() override;

  /// Asks the gateway, for the limit as the draft has it.
  void ask();

Q_SIGNALS:
  /// In the limit's own unit and period.
  void picked(std::int64_t amount);

private:
  void showSuggestion(sim::Suggestion suggestion, const Limit& limit);
  void pickNear(double amount);

  Console& console_;
  LimitKey key_;
  sim::Suggestion suggestion_;
  ChartAxis axis_{ChartAxis::Kind::Number};
  Choice* share_;
  Chart* chart_;
  Label* finding_;
  Button* use_;
  std::unique_ptr<QObject> ticket_;  ///< the open call's context: dropping it drops the answer
};

}  // namespace sluice::ui
