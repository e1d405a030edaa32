#include "policy/toml_text.hpp"
#include "rig.hpp"
#include "ui/models/limit_edit.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/slider.hpp"
#include "ui/widgets/table.hpp"

namespace sluice::test {
namespace {

void inspect(ui::Window& window, const QString& tenant) {
  clickCell(find<ui::Table>(window, "Tenants"), tenant);
}

/// As TOML spells it; empty if nothing is there.
std::string inForce(ui::Window& window, const Path& path) {
  const boost::json::value* value = valueAt(window.console().session().tree(), path);
  return value ? toInlineToml(*value) : "";
}

void applyAs(ui::Window& window, int revision) {
  clickButton(window, "Apply");
  REQUIRE(soon([&] { return shows(window, QString("Applied as r%1.").arg(revision)); }));
}

}  // namespace

TEST_CASE("Edits on a live gateway gather in a draft, and Apply makes one revision of them") {
  Rig rig(GENERATE(from_range(kWays)));
  ui::Window& window = rig.window();
  inspect(window, "acme");
  fill(window, "rps value", "20,000 per minute");
  fill(window, "Weight value", "3");
  choose(window, "Priority", static_cast<int>(Priority::Batch));
  fill(window, "gpu value", "50");
  CHECK(shows(window, "4 changes"));
  CHECK(shows(window, "rps was 2/s"));
  CHECK(rig.session().revision() == 1);

  press(window, QKeySequence::Undo);
  CHECK(shows(window, "3 changes"));
  CHECK(find<ui::Field>(window, "gpu value").text() == "100");

  fill(window, "Note", "for the launch");
  applyAs(window, 2);
  CHECK(inForce(window, {"tenants", "acme", "limits", "rps"}) == R"({ requests = "20k/min" })");
  CHECK(inForce(window, {"tenants", "acme", "priority"}) == R"("batch")");
  CHECK(rig.console().draft().isEmpty());
  std::vector<control::Revision> revisions;
  rig.session().call(admin::calls::revisions(), &window,
                     [&](auto all) { revisions = std::move(all); });
  REQUIRE(soon([&] { return !revisions.empty(); }));
  CHECK(revisions.front().note == "for the launch");
  CHECK(revisions.front().changes().size() == 3);
}

TEST_CASE("Changing an inherited limit changes it for that tenant alone, until it inherits again") {
  Rig rig(Way::InProcess);
  ui::Window& window = rig.window();
  inspect(window, "acme");
  REQUIRE(soon([&] { return shows(window, "user-rpm plan basic"); }));
  fill(window, "user-rpm value", "60");
  applyAs(window, 2);
  CHECK(inForce(window, {"tenants", "acme", "limits", "user-rpm"}) ==
        R"({ per = "user", requests = "60/min", burst = 300 })");
  CHECK(rig.session().policy()->tenants.at("calm").limits.at(0).quota.amount == 600);
  CHECK(shows(window, "user-rpm plan has 600/min"));

  clickButton(window, "More about user-rpm");
  clickButton(window, "Inherit again");
  applyAs(window, 3);
  CHECK(inForce(window, {"tenants", "acme", "limits", "user-rpm"}).empty());
}

TEST_CASE("A value that cannot be read is marked with its cause, and the wheel never edits") {
  Rig rig(Way::InProcess);
  ui::Window& window = rig.window();
  inspect(window, "acme");
  auto& field = find<ui::Field>(window, "rps value");
  for (const char* typed : {"lots", "5/fortnight", "-3", "", "1e99/s"}) {
    INFO(typed);
    fill(window, "rps value", typed);
    CHECK(field.state() == ui::Field::State::Invalid);
    CHECK(shows(window, field.accessibleDescription()));
    press(window, Qt::Key_Escape);
    CHECK(field.text() == "2/s");
  }
  turnWheel(find<ui::Slider>(window, "rps"));
  turnWheel(find<ui::Choice>(window, "Priority"));
  CHECK(rig.console().draft().isEmpty());
}

TEST_CASE("Two consoles that edit at once lose nothing") {
  Rig rig(GENERATE(from_range(kWays)));
  ui::Window& first = rig.window();
  const auto second = rig.attach();
  inspect(*second, "acme");
  fill(*second, "Weight value", "4");
  fill(*second, "rps value", "7/s");

  inspect(first, "acme");
  fill(first, "gpu value", "64");
  applyAs(first, 2);
  REQUIRE(soon([&] {
    return shows(*second, "r2 while you were editing: limits.gpu.concurrency is now 64");
  }));
  CHECK(find<ui::Field>(*second, "gpu value").text() == "64");
  CHECK(shows(*second, "2 changes"));

  fill(first, "rps value", "9/s");
  applyAs(first, 3);
  REQUIRE(soon([&] { return shows(*second, "applying it replaces that value"); }));
  CHECK(shows(*second, R"(rps.requests is now "9/s")"));
  CHECK(find<ui::Field>(*second, "rps value").text() == "7/s");

  applyAs(*second, 4);
  CHECK_FALSE(shows(*second, "while you were editing"));
  REQUIRE(soon([&] { return rig.session().revision() == 4; }));
  CHECK(inForce(first, {"limits", "gpu", "concurrency"}) == "64");
  CHECK(inForce(first, {"tenants", "acme", "weight"}) == "4");
  CHECK(find<ui::Field>(first, "rps value").text() == "7/s");
}

TEST_CASE("A draft is not applied over a change that its author has not seen") {
  Rig rig(GENERATE(from_range(kWays)));
  inspect(rig.window(), "acme");
  fill(rig.window(), "rps value", "7/s");
  // The event loop does not run between this change and Apply, so the window cannot know of it.
  const Message theirs =
      exchange(static_cast<std::uint16_t>(rig.adminUrl().port()), "PATCH", "/v1/policy",
               R"({"tenants":{"acme":{"limits":{"rps":{"requests":"1/s"}}}}})",
               std::string("Authorization: Bearer ") + kAdminToken + "\r\n");
  REQUIRE(theirs.status() == 200);
  rig.console().draft().apply();

  REQUIRE(soon([&] { return shows(rig.window(), "Not applied"); }));
  CHECK(rig.session().revision() == 2);
  CHECK(shows(rig.window(), R"(is now "1/s")"));
  CHECK(find<ui::Field>(rig.window(), "rps value").text() == "7/s");
}

TEST_CASE("From the starter policy, Suggest and What-if lead to an enforced limit") {
  Rig rig{host::Options{.upstream = "mock"}};
  ui::Window& window = rig.window();
  REQUIRE(soon([&] { return rig.console().tenant() == "default"; }));
  std::list<Wire> wires;
  const std::string text =
      requestText("POST", "/v1/completions", R"({"prompt":"hi","max_tokens":1})");
  for (int i = 0; i < 200; ++i) wires.emplace_back(rig.port()).send(text);
  for (Wire& wire : wires) REQUIRE(wire.read().status() == 200);
  REQUIRE(soon([&] { return shows(window, "Limits in shadow would have refused"); }));

  clickButton(window, "More about user-rpm");
  fill(window, "user-rpm value", "100/hour");
  clickButton(window, "Suggest user-rpm");
  REQUIRE(soon([&] { return shows(window, "No number"); }));

  fill(window, "user-rpm value", "1/s");
  const Time trafficEnded = rig.session().snapshot()->at;
  REQUIRE(soon([&] { return rig.session().snapshot()->at > trafficEnded + 1s; }));
  clickButton(window, "Suggest user-rpm");
  const auto& plot = find<ui::Chart>(window, "Would be refused");
  CHECK(plot.lines().at(0).points.size() > 2);
  const auto drafted = [&] {
    return ui::findLimit(*rig.console().draft().policy(), {"default", "user-rpm"})->quota.amount;
  };
  CHECK(drafted() == 1);
  clickButton(window, "use suggestion");
  CHECK(drafted() > 1);
  CHECK(drafted() <= 220);
  CHECK(rig.session().revision() == 1);

  fill(window, "user-rpm value", "1/s");
  // The card's answer changes its height, which would move the choice from under the pointer.
  auto& whatIf = find<QWidget>(window, "What if");
  REQUIRE(soon([&] { return shows(whatIf, ", replayed"); }));
  choose(window, "user-rpm mode", static_cast<int>(Mode::Enforce));
  REQUIRE(ui::findLimit(*rig.console().draft().policy(), {"default", "user-rpm"})->mode ==
          Mode::Enforce);
  REQUIRE(soon([&] { return shows(whatIf, "default refused") && shows(whatIf, "replayed"); }));
  CHECK(shows(whatIf, "0% → "));
  applyAs(window, 2);
  CHECK_FALSE(whatIf.isVisible());
  REQUIRE(soon([&] { return rig.request("").status() == 429; }));
}

}  // namespace sluice::test
