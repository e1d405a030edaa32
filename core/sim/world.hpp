#pragma once

#include <deque>

#include "limits/memory_ledger.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/traffic.hpp"

namespace sluice::sim {

/// All that surrounds an Engine in a run: traffic, clients and a backend. `setup` must outlive it.
class World {
public:
  World(const Setup& setup, Scheduler& clock, Engine& engine, const RunOptions& options);

  void add(const Source& source);

  Engine& engine() { return engine_; }
  MockModel& mock() { return mock_; }
  Clients& clients() { return clients_; }
  std::deque<Traffic>& traffic() { return traffic_; }

private:
  Scheduler& clock_;
  Engine& engine_;
  RunOptions options_;
  MockModel mock_;
  Clients clients_;
  std::deque<Traffic> traffic_;
};

/// An Engine with a ledger of its own.
struct Sandbox {
  Sandbox(PolicyPtr policy, Time now) : engine(std::move(policy), ledger, now) {}

  MemoryLedger ledger;
  Engine engine;
};

}  // namespace sluice::sim
