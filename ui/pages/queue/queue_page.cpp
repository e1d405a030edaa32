#include "ui/pages/queue/queue_page.hpp"

#include "ui/models/series.hpp"
#include "ui/models/words.hpp"
#include "ui/pages/queue/lanes.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

// So that the table does not flicker, a row comes only with a wait that a person would notice, and
// stays for a while after it.
constexpr Duration kNoticeableWait = 250ms;
constexpr Duration kRowLinger = 10s;

enum class ShareColumn { Tenant, Lane, Weight, Waiting, Oldest, Entitled, Received };

std::vector<Column> shareColumns() {
  return {{"Tenant", 120, 2},
          {"Lane", 92, 1},
          {"Weight", 64, 0, Qt::AlignRight},
          {"Waiting", 84, 0, Qt::AlignRight},
          {"Oldest wait", 100, 0, Qt::AlignRight},
          {"Entitled to at least", 130, 3},
          {"Received", 130, 3}};
}

Cell shareOfAllCell(float share, Tone tone, const QString& tip) {
  return {.text = percentText(share),
          .picture = Level{.available = share, .tone = tone},
          .number = -share,
          .tip = tip};
}

Cell waiterCell(const telemetry::Snapshot& snapshot, const Waiter& waiter, ShareColumn column) {
  const telemetry::LaneShare& share = waiter.share;
  const telemetry::TenantRow* tenant = snapshot.tenant(share.tenant);
  const bool isWaiting = waiter.seenAt == snapshot.at;
  if (!isWaiting && column > ShareColumn::Waiting) {
    return {.text = muted(column == ShareColumn::Oldest ? kDash : ""), .number = 0};
  }
  switch (column) {
    case ShareColumn::Tenant: return {strong(qs(share.tenant))};
    case ShareColumn::Lane:
      return {.text = muted(capitalised(nameOf(waiter.priority))),
              .number = static_cast<double>(waiter.priority)};
    case ShareColumn::Weight:
      return tenant ? Cell{.text = QString::number(tenant->weight), .number = -tenant->weight}
                    : Cell{muted(kDash)};
    case ShareColumn::Waiting:
      if (!isWaiting) return {.text = muted("0"), .number = 0};
      return {.text = countText(share.queued),
              .number = -static_cast<double>(share.queued),
              .isLink = true};
    case ShareColumn::Oldest:
      return {.text = durationText(share.oldestWait), .number = -toSeconds(share.oldestWait)};
    case ShareColumn::Entitled:
      return shareOfAllCell(share.entitled, Tone::Muted,
                            "Its due of whatever is scarce, by priority and weight");
    case ShareColumn::Received: break;
  }
  const bool goesShort = share.oldestWait > 1s && share.received < 0.75F * share.entitled;
  return shareOfAllCell(
      share.received, goesShort ? Tone::Wait : Tone::Ok,
      "Over the last few seconds. A tenant that asks for less, or is at its own cap, gets less.");
}

struct Shedding {
  Reason reason;
  const char* words;
};
constexpr std::array<Shedding, 4> kSheddings = {
    {{Reason::WaitTooLong, "would have waited too long"},
     {Reason::QueueFull, "found it full"},
     {Reason::QueueTimeout, "timed out"},
     {Reason::Displaced, "lost their place"}}};

QString tenantOfWaiter(const QString& id) {
  return id.section('/', 1);
}

}  // namespace

QueuePage::QueuePage(Console& console)
    : console_(console),
      verdict_(new Banner),
      why_(verdict_->addButton("Why")),
      lanes_(new Lanes(console)),
      depth_(new Chart("Queue depth", console.axis())),
      estimate_(new Chart("Wait of queued requests", console.axis())),
      shares_((new Table("Shares", shareColumns(), 36))->sortable()) {
  verdict_->setObjectName("queue verdict");
  depth_->setLeastTop(10);
  estimate_->setLeastTop(1);
  estimate_->setFormat(secondsText);
  shares_->setEmptyText(
      "No tenant has to wait long. Shares matter only while something is scarce.");
  auto* charts =
      row({{new Card(column({depth_})), 1}, {new Card(column({estimate_})), 1}}, kCardGap);
  setLayout(column({verdict_, lanes_, {charts, 4}, {tableCard(shares_), 5}}, kCardGap));

  console.followSeries(this, [this](const telemetry::Series& series) { showSeries(series); });
  connect(why_, &Button::clicked, this, [this] {
    QStringList reasons;
    for (const Shedding& shedding : kSheddings) reasons << qs(nameOf(shedding.reason));
    console_.showRequests({}, "reason:" + reasons.join(','), true);
  });
  connect(shares_, &Table::selected, this,
          [this](const QString& id) { console_.selectTenant(tenantOfWaiter(id)); });
  connect(shares_, &Table::linkClicked, this, [this](const QString& id) {
    console_.showRequests(tenantOfWaiter(id), "outcome:queued");
  });
}

void QueuePage::refresh(const telemetry::SnapshotPtr& snapshot) {
  showVerdict(*snapshot);
  lanes_->refresh(*snapshot);
  showShares(snapshot);
}

void QueuePage::showVerdict(const telemetry::Snapshot& snapshot) {
  Text shed;
  for (const Shedding& shedding : kSheddings) {
    const auto found = snapshot.refusals.find(std::string(nameOf(shedding.reason)));
    if (found == snapshot.refusals.end()) continue;
    shed += (shed.isEmpty() ? " Refused in the last minute: " : ", ") +
            strong(countText(found->second)) + " " + shedding.words;
  }
  const std::int64_t queued = snapshot.activity.queued;
  Text sentence = "Nothing is waiting.";
  if (queued > 0) {
    sentence = strong(countText(queued, "request")) + (queued == 1 ? " is" : " are") + " waiting.";
  }
  const bool sheds = !shed.isEmpty();
  sentence += sheds ? shed + "." : Text(" The queue turned nobody away in the last minute.");
  verdict_->set(sheds ? Tone::No : queued > 0 ? Tone::Wait : Tone::Ok, sentence);
  why_->setVisible(sheds);
}

void QueuePage::showShares(const telemetry::SnapshotPtr& snapshot) {
  for (std::size_t lane = 0; lane < snapshot->lanes.size(); ++lane) {
    for (const telemetry::LaneShare& share : snapshot->lanes[lane].tenants) {
      const QString id = QString::number(lane) + "/" + qs(share.tenant);
      if (share.oldestWait < kNoticeableWait && !waiters_.contains(id)) continue;
      waiters_[id] = {static_cast<Priority>(lane), share, snapshot->at};
    }
  }
  std::erase_if(waiters_, [now = snapshot->at](const auto& entry) {
    return std::chrono::abs(now - entry.second.seenAt) > kRowLinger;
  });
  QStringList ids;
  std::vector<Waiter> waiters;
  for (const auto& [id, waiter] : waiters_) {
    ids << id;
    waiters.push_back(waiter);
  }
  // The inspector's tenant may wait in several lanes; the first stands for it.
  if (tenantOfWaiter(shares_->selectedId()) != console_.tenant()) {
    const auto chosen = std::ranges::find(std::as_const(ids), console_.tenant(), tenantOfWaiter);
    shares_->select(chosen == ids.cend() ? QString() : *chosen);
  }
  shares_->setRows(std::move(ids),
                   [snapshot, waiters = std::move(waiters)](std::size_t i, int column) {
                     return waiterCell(*snapshot, waiters[i], static_cast<ShareColumn>(column));
                   });
}

void QueuePage::showSeries(const telemetry::Series& series) {
  using telemetry::Point;
  depth_->setLines(laneLines(series));
  estimate_->setLines({lineOf(series, &Point::actualWait, "actual", Tone::Wait),
                       lineOf(series, &Point::predictedWait, "predicted", Tone::Muted)});
}

}  // namespace sluice::ui
