#pragma once

#include "admission/queue/waiting_room.hpp"

namespace sluice {

/// Reads every limit's level and every tenant's place in the queue.
EngineStatus survey(Rulebook& rulebook, Ledger& ledger, FlightPool& flights, WaitingRoom& room,
                    Time now);

}  // namespace sluice
