#pragma once

#include "ui/pages/console.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/label.hpp"

namespace sluice::ui {

class BucketBar;
class LaneBar;

/// A line for each priority: who is waiting in it, and its oldest wait against the target.
class Lanes : public Card {
public:
  explicit Lanes(Console& console);

  void refresh(const telemetry::Snapshot& snapshot);

private:
  struct Line {
    Label* count = nullptr;
    LaneBar* bar = nullptr;
    Label* oldest = nullptr;
    BucketBar* wait = nullptr;
  };

  PerPriority<Line> lines_;
};

}  // namespace sluice::ui
