#include "ui/pages/overview/overview_page.hpp"

#include "ui/models/series.hpp"
#include "ui/models/tenant_table.hpp"
#include "ui/models/words.hpp"
#include "ui/pages/overview/tiles.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::ui {
namespace {

QLayout* barLegend(const Level& level, const QString& meaning) {
  auto* sample = new BucketBar(level);
  sample->setFixedWidth(26);
  return row({sample, new Label(note(meaning))}, 6);
}

bool everAboveZero(const ChartLine& line) {
  return std::ranges::any_of(line.points, [](const QPointF& point) { return point.y() > 0; });
}

/// Leaves out the lines after the first `kept` that would only lie along the axis.
std::vector<ChartLine> withoutFlat(std::vector<ChartLine> lines, std::ptrdiff_t kept) {
  lines.erase(std::remove_if(lines.begin() + kept, lines.end(), std::not_fn(everAboveZero)),
              lines.end());
  return lines;
}

}  // namespace

OverviewPage::OverviewPage(Console& console)
    : console_(console),
      verdict_(new Banner),
      why_(verdict_->addButton("Why")),
      tune_(verdict_->addButton("Tune")),
      tiles_(new OverviewTiles(console)),
      requests_(new Chart("Requests/s", console.axis())),
      depth_(new Chart("Queue depth", console.axis())),
      wait_(new Chart("Wait", console.axis())),
      count_(new Label({}, Type::Small, Tone::Muted)),
      filter_(new SearchField("Filter")),
      tenants_((new Table("Tenants", tenantColumns(), 35))->sortable()) {
  verdict_->setObjectName("verdict");
  requests_->setLeastTop(2);
  depth_->setLeastTop(10);
  wait_->setFormat(secondsText);
  auto* charts = row({{new Card(column({requests_})), 1},
                      {new Card(column({depth_})), 1},
                      {new Card(column({wait_})), 1}},
                     kCardGap);
  setLayout(column({verdict_, tiles_, {charts, 20}, {makeTenantCard(), 39}}, kCardGap));

  console.followSeries(this, [this](const telemetry::Series& series) { showSeries(series); });
  connect(why_, &Button::clicked, this,
          [this] { console_.showRequests(finding_.tenant, finding_.evidence, true); });
  connect(tune_, &Button::clicked, this,
          [this] { console_.tune(finding_.tenant, finding_.limit); });
}

QWidget* OverviewPage::makeTenantCard() {
  connect(filter_, &QLineEdit::textChanged, this,
          [this] { showTenants(console_.session().snapshot()); });
  connect(tenants_, &Table::selected, &console_, &Console::selectTenant);
  connect(tenants_, &Table::opened, this, [this] { console_.go({"tenants"}); });
  connect(tenants_, &Table::linkClicked, this, &OverviewPage::followLink);
  connect(&console_, &Console::tenantChanged, this, [this] {
    hasChosen_ = true;
    tenants_->select(console_.tenant());
  });
  tenants_->select(console_.tenant());
  filter_->setFixedWidth(150);
  auto* head = row({row({new Label(strong("Tenants")), count_}), kStretch,
                    barLegend({.available = 1}, "available"),
                    barLegend({.reserved = 1, .tone = Tone::Ok}, "reserved"), filter_},
                   14);
  return new Card(column({padded(head, {12, 10, 12, 2}), {tenants_, 1}}, 0), Card::Kind::Panel, 0);
}

void OverviewPage::refresh(const telemetry::SnapshotPtr& snapshot) {
  showVerdict(*snapshot);
  tiles_->refresh(*snapshot);
  showTenants(snapshot);
  const Duration target = waitTarget(*snapshot);
  wait_->setTarget(ChartMark{toSeconds(target), "target " + durationText(target)});
}

void OverviewPage::showVerdict(const telemetry::Snapshot& snapshot) {
  finding_ = verdictOn(snapshot);
  verdict_->set(finding_.tone, finding_.sentence);
  // Until the first request, the shell's banner says so and more.
  verdict_->setVisible(snapshot.total.offered > 0 || snapshot.gateway.simulated);
  why_->setVisible(!finding_.evidence.isEmpty());
  tune_->setVisible(!finding_.tenant.isEmpty());

  // The window opens on whoever needs attention, and from then on the choice is the operator's.
  if (std::exchange(hasChosen_, true) || !console_.tenant().isEmpty()) return;
  const bool alone = snapshot.tenants.size() == 1;
  console_.selectTenant(alone ? qs(snapshot.tenants.front().name) : finding_.tenant);
}

void OverviewPage::showTenants(const telemetry::SnapshotPtr& snapshot) {
  std::vector<const telemetry::TenantRow*> shown = tenantsMatching(*snapshot, filter_->text());
  const QString all = countText(std::ssize(snapshot->tenants));
  count_->setText(
      shown.size() == snapshot->tenants.size() ? all : countText(std::ssize(shown)) + " of " + all);
  tenants_->setEmptyText(snapshot->tenants.empty() ? "The policy has no tenants yet."
                                                   : "No tenant matches the filter.");
  tenants_->setRows<TenantColumn>(std::move(shown), &telemetry::TenantRow::name,
                                  [snapshot](const telemetry::TenantRow* row, TenantColumn column) {
                                    return tenantCell(*row, column);
                                  });
}

void OverviewPage::showSeries(const telemetry::Series& series) {
  using telemetry::Point;
  requests_->setLines(withoutFlat({lineOf(series, &Point::admitted, "admitted", Tone::Ok),
                                   lineOf(series, &Point::refused, "refused", Tone::No),
                                   lineOf(series, &Point::shadowRefused, "shadow", Tone::Muted)},
                                  2));
  std::vector<ChartLine> lanes = withoutFlat(laneLines(series), 0);
  if (lanes.empty()) lanes.push_back(lineOf(series, &Point::queuedStandard, "queued", Tone::Wait));
  depth_->setLines(std::move(lanes));
  wait_->setLines({lineOf(series, &Point::waitP95, "p95", Tone::Wait),
                   lineOf(series, &Point::waitMedian, "median", Tone::Ok)});
  tiles_->setSeries(series);
}

void OverviewPage::followLink(const QString& tenant, int column) {
  switch (static_cast<TenantColumn>(column)) {
    case TenantColumn::InFlight: return console_.showRequests(tenant, "outcome:admitted");
    case TenantColumn::Queue: return console_.showRequests(tenant, "outcome:queued");
    case TenantColumn::Refused: return console_.showRequests(tenant, "outcome:refused", true);
    default:
      return console_.tune(
          tenant, tenants_->rows().cell(tenants_->rows().rowOf(tenant), column).text.plain());
  }
}

}  // namespace sluice::ui
