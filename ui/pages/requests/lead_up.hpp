#pragma once

#include "ui/pages/console.hpp"
#include "ui/widgets/card.hpp"

namespace sluice::ui {

class Chart;

/// How the limit that decided a request stood in the minute before it. It hides itself while there
/// is nothing to draw.
class LeadUp : public Card {
public:
  explicit LeadUp(Session& session);

  void follow(const telemetry::DecisionRecord& record);

private:
  /// `points` are in seconds from the request's arrival, in any order.
  void draw(const telemetry::CheckRecord& check, std::vector<QPointF> points);

  Session& session_;
  ChartAxis* axis_;
  Chart* chart_;
  std::unique_ptr<QObject> ticket_;  ///< the context of the open call
};

}  // namespace sluice::ui
