#include "sim/simulation.hpp"

namespace sluice::sim {

Simulation::Simulation(const Setup& setup, std::uint64_t seed, Duration warmUp, Time start)
    : origin_(start),
      clock_(start - warmUp),
      reportedAt_(clock_.now()),
      sandbox_(setup.policy, clock_.now()),
      world_(setup, clock_, sandbox_.engine, {.seed = seed, .origin = start}) {}

void Simulation::finish() {
  for (Traffic& traffic : world_.traffic()) traffic.stop();
  while (world_.clients().open() > 0 && clock_.nextDue() != kNever) {
    clock_.runUntil(clock_.nextDue());
  }
}

Report Simulation::takeReport() {
  Report report{.elapsed = clock_.now() - reportedAt_, .peakKvLoad = world_.mock().peakKvLoad()};
  reportedAt_ = clock_.now();
  Tally total;
  ByName<Tally> tenants;
  for (Traffic& traffic : world_.traffic()) {
    const Tally tally = traffic.takeTally();
    const Source& source = traffic.source();
    report.sources[source.name] = summarise(tally);
    report.tenantOf[source.name] = source.request.tenant;
    tenants[source.request.tenant] += tally;
    total += tally;
  }
  for (const auto& [name, tally] : tenants) report.tenants[name] = summarise(tally);
  report.total = summarise(total);
  return report;
}

}  // namespace sluice::sim
