#include "ui/pages/queue/lanes.hpp"

#include <cmath>

#include "ui/models/words.hpp"
#include "ui/pages/queue/lane_bar.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

constexpr std::size_t kNamedInLane = 6;

/// The tenants with most waiting, in the order of their names so that they keep their places, and
/// then the rest together.
std::vector<LaneBar::Part> laneParts(const telemetry::Snapshot& snapshot,
                                     const telemetry::Lane& lane) {
  std::vector<const telemetry::LaneShare*> named;
  for (const telemetry::LaneShare& share : lane.tenants) {
    if (share.queued > 0) named.push_back(&share);
  }
  const std::size_t waiting = named.size();
  std::ranges::stable_sort(named, std::greater(), &telemetry::LaneShare::queued);
  named.resize(std::min(waiting, kNamedInLane));
  std::ranges::sort(named, {}, &telemetry::LaneShare::tenant);

  std::vector<LaneBar::Part> parts;
  std::int64_t rest = lane.queued;
  for (const telemetry::LaneShare* share : named) {
    const telemetry::TenantRow* tenant = snapshot.tenant(share->tenant);
    const auto place = static_cast<std::size_t>(tenant ? tenant - snapshot.tenants.data() : 0);
    parts.push_back({qs(share->tenant), qs(share->tenant), share->queued, place});
    rest -= share->queued;
  }
  if (waiting > named.size()) {
    parts.push_back(
        {{}, countText(static_cast<std::int64_t>(waiting - named.size()), "other"), rest});
  }
  return parts;
}

/// How much of the longest wait allowed has gone by.
Level waitLevel(Duration waited, Duration maxWait) {
  const double gone = maxWait > 0s ? toSeconds(waited) / toSeconds(maxWait) : 0;
  return {.available = gone, .tone = gone > 0.9 ? Tone::No : gone > 0.5 ? Tone::Wait : Tone::Ok};
}

}  // namespace

Lanes::Lanes(Console& console) : Card(column({}, 10)) {
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    const QString name = capitalised(kNames<Priority>[i]);
    Line& line = lines_[i];
    line = {new Label({}, Type::Small, Tone::Muted), new LaneBar(name + " lane"),
            new Label({}, Type::Small, Tone::Muted), new BucketBar};
    line.wait->setAccessibleName(name + " lane's oldest wait");
    QWidget* title = boxed(column({new Label(strong(name)), line.count}, 0));
    QWidget* oldest = boxed(column({line.oldest, line.wait}, 3));
    title->setFixedWidth(scaled(96));
    oldest->setFixedWidth(scaled(150));
    static_cast<QBoxLayout*>(layout())->addLayout(row({title, {line.bar, 1}, oldest}, 14));
    connect(line.bar, &LaneBar::picked, &console, &Console::selectTenant);
  }
}

void Lanes::refresh(const telemetry::Snapshot& snapshot) {
  const auto deepest = std::ranges::max_element(snapshot.lanes, {}, &telemetry::Lane::queued);
  const std::int64_t scale =
      std::llround(roundCeiling(std::max(10.0, static_cast<double>(deepest->queued))));
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    const telemetry::Lane& lane = snapshot.lanes[i];
    const Line& line = lines_[i];
    const Text oldest = "Oldest " + strong(durationText(lane.oldestWait), Tone::Text) + " of ";
    line.count->setText(countText(lane.queued) + " waiting");
    line.bar->set(laneParts(snapshot, lane), scale);
    line.oldest->setText((lane.queued > 0 ? oldest : "Target ") + durationText(lane.maxWait));
    line.wait->set(waitLevel(lane.oldestWait, lane.maxWait));
  }
}

}  // namespace sluice::ui
