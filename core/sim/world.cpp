#include "sim/world.hpp"

namespace sluice::sim {

World::World(const Setup& setup, Scheduler& clock, Engine& engine, const RunOptions& options)
    : clock_(clock),
      engine_(engine),
      options_(options),
      mock_(clock, setup.mock, options.seed),
      clients_(clock, engine, mock_, options.seed) {
  const Time now = clock.now();
  std::vector<BookBalances> spent;
  for (const Source& source : setup.sources) {
    add(source);
    if (source.spentNanos == 0) continue;
    const Tenant& tenant = setup.policy->tenants.at(source.request.tenant);
    for (const Limit& limit : tenant.limits) {
      if (limit.unit != Unit::Usd || limit.per != Per::Tenant) continue;
      spent.push_back({{tenant.name, limit.name, limit.unit, limit.per},
                       {{kEveryone, source.spentNanos, now}}});
    }
  }
  engine.restore(spent, now);
}

void World::add(const Source& source) {
  traffic_.emplace_back(source, clock_, clients_, options_);
}

}  // namespace sluice::sim
