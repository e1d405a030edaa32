#pragma once

#include "ui/pages/page.hpp"

class QStackedLayout;
class QStackedWidget;

namespace sluice::ui {

class Choice;
class UsageView;

/// What was changed and what was used.
class HistoryPage : public Page {
public:
  explicit HistoryPage(Console& console);

  /// Its two views have feeds of their own.
  void refresh(const telemetry::SnapshotPtr&) override {}
  /// The filter "usage" opens that view.
  void reveal(const Place& place) override;
  QWidget* sidePane() override;

private:
  void showView(int index);

  Choice* view_;
  QStackedLayout* views_;
  QStackedWidget* panes_;
  UsageView* usage_;
};

}  // namespace sluice::ui
