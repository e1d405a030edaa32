#pragma once

#include "ui/pages/overview/verdict.hpp"
#include "ui/pages/page.hpp"

namespace sluice::ui {

class Banner;
class Button;
class Chart;
class Label;
class OverviewTiles;
class SearchField;
class Table;

/// Who is being throttled: a verdict, the headline numbers, three charts and the tenants.
class OverviewPage : public Page {
  Q_OBJECT

public:
  explicit OverviewPage(Console& console);

  void refresh(const telemetry::SnapshotPtr& snapshot) override;

private:
  QWidget* makeTenantCard();
  void showVerdict(const telemetry::Snapshot& snapshot);
  void showTenants(const telemetry::SnapshotPtr& snapshot);
  void showSeries(const telemetry::Series& series);
  void followLink(const QString& tenant, int column);

  Console& console_;
  Finding finding_;
  Banner* verdict_;
  Button* why_;
  Button* tune_;
  OverviewTiles* tiles_;
  Chart* requests_;
  Chart* depth_;
  Chart* wait_;
  Label* count_;
  SearchField* filter_;
  Table* tenants_;
  bool hasChosen_ = false;
};

}  // namespace sluice::ui
