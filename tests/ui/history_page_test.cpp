#include "page_input.hpp"
#include "ui/pages/history/usage_sums.hpp"
#include "ui/widgets/bar_chart.hpp"

namespace sluice::test {
namespace {

void setWeight(Rig& rig, const std::string& tenant, int weight, const std::string& note = {}) {
  bool stored = false;
  rig.session().command(
      {.action = control::Patch{patchAt({"tenants", tenant, "weight"}, weight)}, .note = note},
      &rig.window(), [&](const control::Result& result) { stored = result.ok(); });
  REQUIRE(soon([&] { return stored; }));
}

}  // namespace

TEST_CASE("Undoing an old revision keeps later edits, and one that is in the way is named") {
  Rig rig(GENERATE(from_range(kWays)));
  ui::Window& window = rig.window();
  setWeight(rig, "acme", 2, "<b>x</b>");
  setWeight(rig, "calm", 3);
  auto& revisions = find<ui::Table>(rig.open("history"), "Revisions");
  auto& pane = find<QWidget>(window, "revision");
  REQUIRE(soon([&] { return shows(pane, "Revision 3"); }));
  CHECK(cellText(revisions, "2", 3) == "<b>x</b>");

  setWeight(rig, "calm", 4);
  REQUIRE(soon([&] { return cellText(revisions, "4", 3) == "tenants.calm.weight: 3 → 4"; }));
  CHECK(shows(pane, "Revision 3"));
  clickButton(pane, "Undo this revision");
  REQUIRE(soon([&] { return shows(window, "That did not go through."); }));
  CHECK(rig.session().revision() == 4);

  clickCell(revisions, "2");
  clickButton(pane, "Undo this revision");
  REQUIRE(soon([&] { return cellText(revisions, "2", 4) == "Undone by r5"; }));
  CHECK(rig.session().policy()->tenants.at("acme").weight == 1);
  CHECK(rig.session().policy()->tenants.at("calm").weight == 4);

  clickCell(revisions, "5");
  clickButton(pane, "Undo this revision");
  REQUIRE(soon([&] { return cellText(revisions, "5", 4) == "Undone by r6"; }));
  CHECK(cellText(revisions, "2", 4).isEmpty());

  clickCell(revisions, "1");
  CHECK_FALSE(find<QAbstractButton>(pane, "Undo this revision").isEnabled());
}

TEST_CASE("Older revisions come when they are asked for") {
  Rig rig(Way::InProcess);
  for (int weight = 2; weight <= 105; ++weight) {
    rig.session().command({control::Patch{patchAt({"tenants", "acme", "weight"}, weight)}},
                          &rig.window(), {});
  }
  REQUIRE(soon([&] { return rig.session().revision() == 105; }));
  auto& revisions = find<ui::Table>(rig.open("history"), "Revisions");
  REQUIRE(soon([&] { return revisions.rows().rowCount() == 100; }));
  clickButton(rig.window(), "Show older");
  REQUIRE(soon([&] { return revisions.rows().rowCount() == 105; }));
  CHECK(findNow<QAbstractButton>(rig.window(), "Show older") == nullptr);
}

TEST_CASE("Usage and spend add up by tenant and model, and a model's name stays text") {
  Rig rig(GENERATE(from_range(kWays)), twoTenants() + "[models.\"*\"]\nprice.input = 1000\n");
  ui::Window& window = rig.window();
  for (const char* model : {"<b>x</b>", "=1+1", "two\nlines"}) rig.request("calm-key", "", model);
  choose(rig.open("history"), "History's view", 1);
  auto& tenants = find<ui::Table>(window, "Usage by tenant");
  for (const int grain : {0, 1, 2}) {
    choose(window, "Period", grain);
    REQUIRE(soon([&] { return cellText(tenants, "calm", 2) == "3"; }));
  }
  CHECK(cellText(tenants, "calm", 6).startsWith("$0.0"));

  // The period that is still running is fetched again, and must not be counted twice.
  rig.request("calm-key", "", "=1+1");
  REQUIRE(soon([&] { return cellText(tenants, "calm", 2) != "3"; }));
  CHECK(cellText(tenants, "calm", 2) == "4");
  choose(window, "Measure", 2);
  CHECK(
      find<ui::BarChart>(window, "Requests by month, UTC").accessibleDescription().endsWith(": 4"));

  auto& models = find<ui::Table>(window, "Usage by model");
  REQUIRE(soon([&] { return models.rows().rowCount() == 3; }));
  CHECK(cellText(models, "<b>x</b>", 0) == "<b>x</b>");

  const TempDir folder;
  const QString csv = ui::qs(exportedBy(window, "Export CSV", folder));
  CHECK(csv.contains(",calm,'=1+1,2,"));
  CHECK(csv.contains(",calm,\"two\nlines\",1,"));
}

TEST_CASE("Periods are UTC's, across the turn of a year") {
  using std::chrono::January;
  const Time now = std::chrono::sys_days(2027y / January / 4) + 90min;
  const auto labels = [&](admin::Grain grain) {
    const std::vector<Time> starts = ui::recentPeriods(grain, now);
    return ui::periodText(grain, starts.front()) + " to " + ui::periodText(grain, starts.back());
  };
  CHECK(labels(admin::Grain::Hour) == "02:00 to 01:00");
  CHECK(labels(admin::Grain::Day) == "6 Dec to 4 Jan");
  CHECK(labels(admin::Grain::Month) == "Feb 2026 to Jan 2027");
}

TEST_CASE("Past the five largest tenants, the chart has one layer for all the rest") {
  const Time start = std::chrono::sys_days(std::chrono::January / 4 / 2027);
  std::vector<telemetry::UsageRow> rows;
  for (int i = 1; i <= 8; ++i) rows.push_back({start, "t" + std::to_string(i), {}, i});
  const auto totals = ui::totalsBy(&telemetry::UsageRow::tenant, rows, ui::Measure::Requests);
  const auto layers = ui::usageLayers(rows, totals, {start - 1h, start}, ui::Measure::Requests);
  REQUIRE(layers.size() == 6);
  CHECK(layers.front().name == "t8");
  CHECK(layers.back().name == "3 others");
  CHECK(layers.back().values == std::vector<double>{0, 1 + 2 + 3});
}

}  // namespace sluice::test
