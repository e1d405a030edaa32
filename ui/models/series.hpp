#pragma once

#include <span>

#include "telemetry/series.hpp"

namespace sluice::ui {

/// `fresh`, preceded by as much of `earlier` as it lacks of `length`, with a gap between the two.
/// A gateway that was restarted has forgotten its charts, but the window need not.
telemetry::Series continued(const telemetry::Series& earlier, telemetry::Series fresh,
                            Duration length);

/// Each value as the mean of the last `count` up to it. What is unknown stays so.
std::vector<float> movingAverage(std::span<const float> values, std::size_t count);

}  // namespace sluice::ui
