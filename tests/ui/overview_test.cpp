
#include <QTest>

#include "rig.hpp"
#include "sim/player/player.hpp"
#include "ui/models/tenant_table.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/slider.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::test {
namespace {

constexpr int kStateColumn = static_cast<int>(ui::TenantColumn::State);
constexpr int kRefusedColumn = static_cast<int>(ui::TenantColumn::Refused);
constexpr int kLimitedByColumn = static_cast<int>(ui::TenantColumn::LimitedBy);

/// `bulk` always has more to do than there are slots; `web` sends a little, and is never refused.
constexpr const char* kContestedSlots = R"(version = 1
scenario = { title = "Contested", warm_up = "70s" }
mock = { token_time = "10ms" }
queue = { max_wait = "10m" }
limits.gpu = { concurrency = 20 }
tenants.bulk = {}
plans.site.limits.rpm = { requests = "600/min", burst = 20 }
tenants.web = { priority = "batch", plan = "site" }
traffic.bulk = { workers = 60, max_tokens = 200 }
traffic.web = { rate = "2/s", max_tokens = 200 }
)";

void playFast(Rig& rig) {
  rig.session().withPlayer([](sim::Player& player) { player.setSpeed(60); });
}

}  // namespace

TEST_CASE("The window shows the demo's ten parallel requests as five answers and five refusals") {
  Rig rig{host::Options()};
  auto& table = find<ui::Table>(rig.window(), "Tenants");
  CHECK(find<ui::Pill>(rig.window(), "freshness").text() == "SIMULATED");
  REQUIRE(soon([&] { return cellText(table, "guest", kStateColumn) == "Idle"; }));

  std::list<Wire> wires;
  while (wires.size() < 10) wires.emplace_back(rig.port());
  const std::string text =
      requestText("POST", "/v1/completions", R"({"prompt":"hello","max_tokens":10})");
  for (const Wire& wire : wires) wire.send(text);
  std::map<int, int> statuses;
  for (Wire& wire : wires) ++statuses[wire.read().status()];
  CHECK(statuses == std::map<int, int>{{200, 5}, {429, 5}});

  REQUIRE(soon([&] { return cellText(table, "guest", kRefusedColumn) == "50%"; }));
  CHECK(cellText(table, "guest", kStateColumn) == "Throttled");
  CHECK(cellText(table, "guest", kLimitedByColumn) == "rps");
}

TEST_CASE("Dragging a quota down raises the tenant's 429 rate, and one Undo takes the drag back") {
  const TempDir folder;
  Rig rig{host::Options{.scenario = folder.write("s.toml", kContestedSlots)}};
  playFast(rig);
  auto& table = find<ui::Table>(rig.window(), "Tenants");
  clickCell(table, "web");
  CHECK(cellText(table, "web", kRefusedColumn) == "0%");

  dragTo(find<ui::Slider>(rig.window(), "rpm"), 0.1);
  REQUIRE(soon([&] { return cellText(table, "web", kRefusedColumn).chopped(1).toInt() > 60; }));
  CHECK(cellText(table, "web", kLimitedByColumn) == "rpm");
  CHECK(find<ui::Banner>(rig.window(), "verdict").text().startsWith("web had"));

  press(rig.window(), QKeySequence::Undo);
  auto& value = find<ui::Field>(rig.window(), "rpm value");
  REQUIRE(soon([&] { return value.text() == "600/min"; }));
  CHECK(rig.session().policy()->tenants.at("web").limits.at(0).quota.size == 20);
  CHECK(rig.session().policy()->tenants.at("web").limits.at(0).origin.name == "site");
}

TEST_CASE("Raising a tenant's priority cuts its wait") {
  const TempDir folder;
  Rig rig{host::Options{.scenario = folder.write("s.toml", kContestedSlots)}};
  playFast(rig);
  clickCell(find<ui::Table>(rig.window(), "Tenants"), "web");
  const auto wait = [&] { return rig.tenant("web").activity.waitP95.value_or(15s); };
  REQUIRE(soon([&] { return wait() > 20s; }));

  choose(rig.window(), "Priority", static_cast<int>(Priority::Interactive));
  REQUIRE(soon([&] { return wait() < 2s; }));
  CHECK(rig.tenant("web").priority == Priority::Interactive);
}

TEST_CASE("Space pauses the demo's clock, and starts it again") {
  const TempDir folder;
  Rig rig{host::Options{.scenario = folder.write("s.toml", kContestedSlots)}};
  auto& freshness = find<ui::Pill>(rig.window(), "freshness");
  press(rig.window(), Qt::Key_Space);
  REQUIRE(soon([&] { return freshness.text() == "PAUSED"; }));
  const Time stopped = rig.session().snapshot()->at;
  QTest::qWait(300);
  CHECK(rig.session().snapshot()->at == stopped);

  press(rig.window(), Qt::Key_Space);
  REQUIRE(soon([&] { return rig.session().snapshot()->at > stopped; }));
}

TEST_CASE("News of throttling does not take the place of a message that is on show") {
  Rig rig(Way::InProcess);
  rig.console().notify(ui::Tone::No, QString("That did not go through."));
  rig.keepRequesting("acme-key");
  REQUIRE(soon([&] { return rig.window().windowTitle().startsWith("(1 throttled)"); }));
  CHECK(shows(rig.window(), "That did not go through."));
}

TEST_CASE("The verdict names who is throttled and by what, and Tune leads to that limit") {
  Rig rig(GENERATE(from_range(kWays)));
  CHECK(find<ui::Pill>(rig.window(), "freshness").text() == "LIVE");
  rig.keepRequesting("acme-key");
  auto& verdict = find<ui::Banner>(rig.window(), "verdict");
  REQUIRE(soon([&] { return verdict.text().startsWith("acme had"); }));
  CHECK(verdict.text().endsWith("mostly by rps."));
  CHECK(rig.window().windowTitle().startsWith("(1 throttled)"));
  CHECK(shows(rig.window(), "acme has started being throttled."));
  auto& chart = find<ui::Chart>(rig.window(), "Requests/s");
  REQUIRE(soon([&] { return chart.peak() > 0; }));
  CHECK(chart.summary().contains("refused: latest"));

  clickButton(verdict, "Tune");
  CHECK(find<ui::Field>(rig.window(), "rps value").hasFocus());
  type(rig.window(), "1000/s");
  press(rig.window(), Qt::CTRL | Qt::Key_Return);
  REQUIRE(soon([&] { return shows(rig.window(), "Applied as r2."); }));
  for (int i = 0; i < 20; ++i) CHECK(rig.request("acme-key").status() == 200);
  REQUIRE(soon([&] { return rig.console().axis().markers().size() == 1; }));

  press(rig.window(), QKeySequence::Undo);
  REQUIRE(soon([&] { return shows(rig.window(), "Undone, as r3."); }));
  REQUIRE(soon([&] { return rig.request("acme-key").status() == 429; }));
}

TEST_CASE("The Overview's numbers lead to their requests, and its filter narrows the tenants") {
  Rig rig(Way::InProcess);
  std::vector<QString> filters;
  QObject::connect(&rig.console(), &ui::Console::wentTo, [&](const ui::Place& place) {
    if (place.page == "requests") filters.push_back(place.filter);
  });
  clickButton(rig.window(), "Refused (429)");
  auto& table = find<ui::Table>(rig.open("overview"), "Tenants");
  clickCell(table, "calm", kRefusedColumn);
  CHECK(filters == std::vector<QString>{"outcome:refused", "tenant:calm outcome:refused"});

  rig.open("overview");
  pointAt(*table.viewport());
  press(rig.window(), Qt::Key_Slash);
  type(rig.window(), "ACM");
  REQUIRE(table.rows().rowCount() == 1);
  CHECK(table.rows().idAt(0) == "acme");
}

}  // namespace sluice::test
