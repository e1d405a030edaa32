#include <QCheckBox>
#include <QMenu>
#include <QTest>

#include "page_input.hpp"
#include "policy/config.hpp"
#include "policy/keys.hpp"
#include "ui/widgets/field.hpp"

namespace sluice::test {
namespace {

void openSection(Rig& rig, const QString& id) {
  clickCell(find<ui::Table>(rig.open("policy"), "Sections"), id);
}

std::string drafted(Rig& rig, const Path& path) {
  return writtenAt(rig.console().draft().tree(), path);
}

void applyDraft(Rig& rig) {
  clickButton(rig.window(), "Apply");
  REQUIRE(soon([&] { return rig.console().draft().isEmpty(); }));
}

void addSection(Rig& rig, const QString& kind, const QString& field, const QString& name) {
  clickButton(rig.open("policy"), "Add to the policy");
  auto& menu = find<QMenu>(rig.window());
  const QList<QAction*> actions = menu.actions();
  const auto action = std::ranges::find(actions, "Add a " + kind, &QAction::text);
  QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(*action).center());
  fill(dialogTitled(rig.window(), "Add a " + kind), field, name);
  awaitDialogsClosed(rig.window());
}

void importText(Rig& rig, const std::string& text) {
  const TempDir folder;
  clickButton(rig.open("policy"), "Import");
  nameFile(rig.window(), folder.write("new.toml", text));
}

}  // namespace

TEST_CASE("Every field of a limit is edited on the Policy page, and applied as one revision") {
  Rig rig(GENERATE(from_range(kWays)));
  ui::Window& window = rig.window();
  const Path rps = {"tenants", "acme", "limits", "rps"};
  openSection(rig, "tenants.acme");
  clickCell(find<ui::Table>(window, "Section's limits"), "tenants.acme.limits.rps");
  auto& pane = find<QWidget>(window, "policy item");

  fill(pane, "Burst", "20.000");
  CHECK(shows(pane, "write 20000 or 20"));
  fill(pane, "Burst", "9");
  CHECK(drafted(rig, rps) == R"({ requests = "2/s", burst = 9 })");
  pickOption(pane, "Algorithm", "Sliding log");
  CHECK(drafted(rig, rps) == R"({ requests = "2/s", algorithm = "sliding-log" })");
  pickOption(pane, "Counts", "Tokens");
  fill(pane, "Value", "20,000 per minute");
  pickOption(pane, "Per", "Key");
  pickOption(pane, "Cached input", "Is free");
  pickOption(pane, "When exceeded", "Queue");
  pickOption(pane, "Mode", "Shadow");
  fill(pane, "Only for: Endpoint", "/v1/completions");
  fill(pane, "Only for: Model", "4");
  fill(pane, "Only for: Upstream", "main");
  fill(pane, "Only for: Priority", "batch");
  CHECK(rig.session().revision() == 1);

  applyDraft(rig);
  CHECK(rig.session().revision() == 2);
  CHECK(rig.session().policy()->tenants.at("acme").limits.back() ==
        Limit{.name = "rps",
              .unit = Unit::Tokens,
              .per = Per::Key,
              .onExceed = OnExceed::Queue,
              .cachedIsFree = true,
              .mode = Mode::Shadow,
              .quota = {Algorithm::SlidingLog, 20'000, 1min, 20'000},
              .filter = {"/v1/completions", "4", "main", "batch"},
              .origin = {Origin::Kind::Tenant, "acme"}});

  pickOption(pane, "Counts", "Requests in flight");
  CHECK(drafted(rig, {"tenants", "acme", "limits", "rps", "concurrency"}) == R"("16")");
}

TEST_CASE("A value that is turned down stays in its field with the cause, and out of the draft") {
  Rig rig(Way::InProcess);
  openSection(rig, "queue");
  ui::Page& page = rig.window().page();
  fill(page, "Least share", "7");
  auto& field = find<ui::Field>(page, "Least share");
  CHECK(field.state() == ui::Field::State::Invalid);
  CHECK(field.text() == "7");
  CHECK(shows(page, field.accessibleDescription().mid(1)));
  CHECK(rig.console().draft().isEmpty());

  fill(page, "Batch: Longest wait", "5m");
  CHECK(drafted(rig, {"queue"}) == R"({ batch = { max_wait = "5m" } })");
  CHECK(field.state() == ui::Field::State::Invalid);
  fill(page, "Least share", "0.1");
  fill(page, "Batch: Longest wait", "");
  CHECK(drafted(rig, {"queue"}) == "{ min_share = 0.1 }");

  clickButton(rig.window(), "Discard");
  CHECK(field.text().isEmpty());
}

TEST_CASE("Fields that are valid only together can be filled in, and emptied, in either order") {
  Rig rig(Way::InProcess);
  openSection(rig, "tenants.calm");
  ui::Page& page = rig.window().page();
  const Path boost = {"tenants", "calm", "boost"};
  fill(page, "Boost: Factor", "2");
  CHECK(drafted(rig, boost).empty());
  fill(page, "Boost: Until", "2099-03-01T18:00:00Z");
  CHECK(drafted(rig, boost) == R"({ factor = 2, until = "2099-03-01T18:00:00Z" })");
  CHECK(find<ui::Field>(page, "Boost: Factor").state() == ui::Field::State::Changed);
  fill(page, "Boost: Until", "");
  fill(page, "Boost: Factor", "");
  CHECK(rig.console().draft().isEmpty());
}

TEST_CASE("Plans, models, users and limits are added, overridden and removed") {
  Rig rig(GENERATE(from_range(kWays)));
  ui::Window& window = rig.window();
  addSection(rig, "model", "Pattern", "gpt-4.1*");
  ui::Page& page = window.page();
  fill(page, "Price: Output", "10");
  fill(page, "Price: Input", "2.5");
  pickOption(page, "Tokenizer", "cl100k_base");

  addSection(rig, "plan", "Name", "pro");
  clickButton(page, "Add a limit");
  ui::Dialog& adding = dialogTitled(window, "Add a limit");
  pickOption(adding, "Per", "User");
  fill(adding, "Name", "user-rpm");
  CHECK(adding.isVisible());
  fill(adding, "Value", "1/day");
  awaitDialogsClosed(window);

  openSection(rig, "tenants.calm");
  clickButton(window, "Override here");
  fill(window, "Value", "900/min");
  click(find<QCheckBox>(page, "Trust user ids"), QPoint(6, 10));
  clickButton(page, "Add a user");
  fill(dialogTitled(window, "Add a user"), "User id", "<b>x</b>");
  awaitDialogsClosed(window);
  CHECK(shows(page, "<b>x</b>"));
  pickOption(page, "Plan", "pro");

  openSection(rig, "plans.pro");
  clickButton(page, "Remove from the policy");
  CHECK(shows(window, "pro is in use."));
  openSection(rig, "limits");
  clickButton(window, "Remove");
  applyDraft(rig);

  const Policy& policy = *rig.session().policy();
  CHECK(policy.limits.empty());
  CHECK(policy.model("gpt-4.1-mini").price->output == 10 * kNanosPerUsd);
  CHECK(policy.model("gpt-4.1-mini").tokenizer == TokenizerKind::Cl100kBase);
  CHECK(policy.tenants.at("calm").trustUserId);
  CHECK(policy.tenants.at("calm").limits.at(0).quota.amount == 900);
  CHECK(policy.tenants.at("acme").limits.at(0).quota.amount == 600);
  CHECK(rig.request("calm-key", "<b>x</b>").status() == 200);
  CHECK(rig.request("calm-key", "<b>x</b>").status() == 429);
}

TEST_CASE("An imported file becomes the draft, keeps the keys that it lacks, and exports again") {
  Rig rig(GENERATE(from_range(kWays)));
  ui::Window& window = rig.window();
  importText(rig,
             "\xEF\xBB\xBFversion = 1\r\n[gateway]\r\nlisten = \"127.0.0.1:1\"\r\n"
             "[tenants.acme]\r\nweight = 4\r\n");
  REQUIRE(soon([&] { return shows(window, "Kept 1 key that the file lacks."); }));
  CHECK(rig.request("calm-key").status() == 200);

  const TempDir folder;
  const std::string exported = exportedBy(window, "Export", folder);
  CHECK(diff(readConfig({exported, "exported"}).tree, rig.console().draft().tree()).empty());

  applyDraft(rig);
  CHECK(rig.session().policy()->tenants.at("acme").weight == 4);
  CHECK(rig.request("acme-key").status() == 200);
  CHECK(rig.request("calm-key").status() == 401);

  importText(rig, exported);
  CHECK(soon([&] { return shows(window, "new.toml changes nothing."); }));
}

TEST_CASE("A broken import names each line and cause, and leaves the draft as it was") {
  Rig rig(Way::InProcess);
  openSection(rig, "queue");
  fill(rig.window(), "Longest wait", "3s");
  const Tree before = rig.console().draft().tree();

  importText(rig, "version = 1\n[tenants.acme]\nwieght = 2\nlimits.x = { tokens = \"lots\" }\n");
  ui::Dialog& problems = dialogTitled(rig.window(), "new.toml cannot be used");
  CHECK(shows(problems, "new.toml:3:"));
  CHECK(shows(problems, "did you mean \"weight\"?"));
  CHECK(shows(problems, "new.toml:4:"));
  CHECK(rig.console().draft().tree() == before);
}

TEST_CASE("A config with a mock backend is imported, as the command line applies it") {
  Rig rig(Way::InProcess);
  importText(rig, "version = 1\nmock.instant = true\ntenants.acme.weight = 4\n");
  CHECK(soon([&] { return drafted(rig, {"tenants", "acme", "weight"}) == "4"; }));
}

TEST_CASE("A file of settings alone is not taken for an empty policy") {
  Rig rig(Way::InProcess);
  importText(rig, "version = 1\nupstreams.main.url = \"mock\"\n");
  CHECK(shows(dialogTitled(rig.window(), "new.toml cannot be used"), "holds no policy"));
  CHECK(rig.console().draft().isEmpty());
}

}  // namespace sluice::test
