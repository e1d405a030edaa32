#pragma once

#include "ui/pages/page.hpp"

namespace sluice::ui {

class Banner;
class Button;
class Chart;
class Lanes;
class Table;

/// A tenant in a lane, as it was when it last had a request waiting there.
struct Waiter {
  Priority priority = Priority::Standard;
  telemetry::LaneShare share;
  Time seenAt{};
};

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
  std::map<QString, Waiter> waiters_;  ///< by row id: the lane's index, a slash, the tenant
  Banner* verdict_;
  Button* why_;
  Lanes* lanes_;
  Chart* depth_;
  Chart* estimate_;
  Table* shares_;
};

}  // namespace sluice::ui
