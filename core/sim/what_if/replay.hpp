#pragma once

#include <functional>
#include <stop_token>

#include "sim/what_if/demand.hpp"

namespace sluice::sim {

/// With fewer first attempts than this, a share says nothing.
inline constexpr std::int64_t kFewestToReplay = 20;

using ReplayWatcher = std::function<void(const Want&, bool isFirstAttempt, const Decision&)>;

/// Runs `demand` through a new Engine to the window's end. `watcher` hears how each attempt of the
/// wants that count was decided. False if it was stopped.
bool replay(const Demand& demand, const PolicyPtr& policy, const ReplayWatcher& watcher,
            const std::stop_token& stop);

/// Why a replay can say nothing of `limit`, if that is so.
std::optional<std::string> outlastsRecord(const Limit& limit,
                                          const telemetry::ArrivalWindow& window);

/// What to say when only `count` first attempts are there.
std::string tooLittleTraffic(std::int64_t count);

}  // namespace sluice::sim
