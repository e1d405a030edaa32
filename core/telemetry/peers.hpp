#pragma once

#include <map>

#include "telemetry/detail.hpp"
#include "telemetry/series.hpp"

namespace sluice::telemetry {

/// A chart of a tenant, or of all traffic if that is empty; with no range, the tenant's details.
struct View {
  std::string tenant;
  std::optional<Range> range;

  auto operator<=>(const View&) const = default;
};
BOOST_DESCRIBE_STRUCT(View, (), (tenant, range))

struct ViewReport {
  View view;
  std::optional<Series> series;
  std::optional<TenantDetail> detail;
};
BOOST_DESCRIBE_STRUCT(ViewReport, (), (view, series, detail))

/// What one replica tells the others of its own traffic.
struct PeerReport {
  std::string name;
  Duration goodFor{};  ///< with no later report by then, its sender counts as gone
  Snapshot snapshot;
  std::vector<View> wants;        ///< what its consoles show
  std::vector<ViewReport> views;  ///< what the others want

  bool isCurrent(Time now) const { return now < snapshot.at + goodFor; }

  /// Onto the reader's clock, on which it was made at `madeAt`.
  void moveTo(Time madeAt);
};
BOOST_DESCRIBE_STRUCT(PeerReport, (), (name, goodFor, snapshot, wants, views))

/// The other replicas of a fleet, as last heard of; a single gateway has none. Asking for a view
/// has them send it from their next report on. It belongs to the Engine's thread.
class Peers {
public:
  void hear(std::vector<PeerReport> reports) { reports_ = std::move(reports); }

  void addTo(Snapshot& snapshot) const;
  void addTo(Series& series, const View& view, Time now);
  std::vector<TenantDetail> detailsOf(const std::string& tenant, Time now);

  std::vector<ReplicaHealth> health(Time now) const;
  std::vector<View> wantedHere(Time now);
  std::vector<View> wantedElsewhere(Time now) const;

private:
  std::vector<const ViewReport*> find(const View& view, Time now);

  std::vector<PeerReport> reports_;
  std::map<View, Time> askedAt_;
};

ReplicaHealth healthOf(const std::string& name, const Snapshot& own, bool healthy);

}  // namespace sluice::telemetry
