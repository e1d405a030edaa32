#pragma once

#include <map>

#include "telemetry/snapshot.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

/// Picks out the moments worth calling an operator for: a tenant starts being throttled, or nears
/// its budget. What was so from the first snapshot is no news, and one that flaps calls only once.
class Attention {
public:
  std::optional<Text> newsIn(const telemetry::Snapshot& snapshot);

private:
  /// Records that it holds now, and says whether that is new.
  bool begins(const std::string& condition, Time now);

  std::map<std::string, Time> lastSeen_;
  bool started_ = false;
};

}  // namespace sluice::ui
