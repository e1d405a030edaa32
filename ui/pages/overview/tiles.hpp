#pragma once

#include "ui/pages/console.hpp"
#include "ui/widgets/tile.hpp"

namespace sluice::ui {

/// The Overview's five headline numbers. A click on one leads to its requests.
class OverviewTiles : public QWidget {
  Q_OBJECT

public:
  explicit OverviewTiles(Console& console);

  void refresh(const telemetry::Snapshot& snapshot);
  /// For what was offered at the start of the range.
  void setSeries(const telemetry::Series& series);

private:
  Tile* addTile(const QString& name, const QString& terms);
  void showRefusals(const telemetry::Counters& minute);
  void showTokens(const telemetry::Snapshot& snapshot);
  void showInFlight(const telemetry::Snapshot& snapshot);
  void showWait(const telemetry::Snapshot& snapshot);

  Console& console_;
  Tile* offered_;
  Tile* refused_;
  Tile* tokens_;
  Tile* inFlight_;
  Tile* wait_;
  QString offeredBefore_;
};

/// The longest that the highest priority may wait.
inline Duration waitTarget(const telemetry::Snapshot& snapshot) {
  return snapshot.lanes.front().maxWait;
}

}  // namespace sluice::ui
