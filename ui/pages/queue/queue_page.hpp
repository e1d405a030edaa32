#pragma once

#include "ui/pages/page.hpp"

namespace sluice::ui {

class Banner;
class Button;
class Chart;
class Lanes;
class Table;

/// Who is waiting, for how long, and whether each gets its share.
class QueuePage : public Page {
public:
  explicit QueuePage(Console& console);

  void refresh(const telemetry::SnapshotPtr& snapshot) override;

private:
  void showVerdict(const telemetry::Snapshot& snapshot);
  void showShares(const telemetry::SnapshotPtr& snapshot);
  void showSeries(const telemetry::Series& series);

  Console& console_;
  Banner* verdict_;
  Button* why_;
  Lanes* lanes_;
  Chart* depth_;
  Chart* estimate_;
  Table* shares_;
};

}  // namespace sluice::ui
