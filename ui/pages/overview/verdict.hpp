#pragma once

#include "telemetry/snapshot.hpp"
#include "ui/widgets/text.hpp"

namespace sluice::ui {

/// The one thing that an operator most needs to know just now.
struct Finding {
  Tone tone = Tone::Ok;
  Text sentence;
  QString tenant;    ///< whom it is about, if anyone
  QString limit;     ///< what to tune
  QString evidence;  ///< filter terms for the requests that show it; empty if there are none
};

Finding verdictOn(const telemetry::Snapshot& snapshot);

}  // namespace sluice::ui
