#include <QApplication>
#include <QClipboard>
#include <csignal>

#include "page_input.hpp"
#include "policy/keys.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/tile.hpp"

namespace sluice::test {
namespace {

constexpr int kUsersTab = 1;
constexpr int kAccessTab = 2;

ui::Page& openTenant(Rig& rig, const QString& name) {
  ui::Page& page = rig.open("tenants");
  clickCell(find<ui::Table>(page, "Tenant list"), name);
  REQUIRE(rig.console().tenant() == name);
  return page;
}

void awaitRevision(Rig& rig, int revision) {
  REQUIRE(soon([&] { return rig.session().revision() == revision; }));
}

}  // namespace

TEST_CASE("An operator adds a tenant, makes it a key that works, and revokes it") {
  Rig rig(GENERATE(from_range(kWays)));
  ui::Window& window = rig.window();
  ui::Page& page = rig.open("tenants");

  clickButton(page, "Add a tenant");
  ui::Dialog& adding = dialogTitled(window, "Add a tenant");
  fill(adding, "Tenant name", "acme");
  CHECK(shows(adding, "There is a tenant of that name already."));
  fill(adding, "Tenant name", "<b>x</b>");
  REQUIRE(soon([&] { return shows(adding, "a name is 1 to 64 letters"); }));
  fill(adding, "Tenant name", "newco");
  REQUIRE(soon([&] { return rig.console().tenant() == "newco"; }));
  awaitDialogsClosed(window);
  CHECK(rig.session().policy()->tenants.at("newco").plan == "basic");

  choose(page, "Tenant's view", kAccessTab);
  clickButton(page, "New key");
  fill(dialogTitled(window, "New key"), "Key name", "web");
  ui::Dialog& once = dialogTitled(window, "Key web");
  clickButton(once, "Copy key");
  const std::string key = QApplication::clipboard()->text().toStdString();
  REQUIRE(hasSluiceShape(key));
  CHECK(find<ui::Field>(once, "Key").text() == ui::qs(key));
  clickButton(once, "Done");
  awaitDialogsClosed(window);
  CHECK(rig.request(key).status() == 200);
  CHECK(soon([&] { return rig.tenant("newco").activity.lastMinute.admitted == 1; }));

  auto& keys = find<ui::Table>(page, "Keys");
  clickCell(keys, "web", 3);
  clickButton(dialogTitled(window, "Revoke"), "Cancel");
  awaitDialogsClosed(window);
  CHECK(rig.request(key).status() == 200);
  clickCell(keys, "web", 3);
  clickButton(dialogTitled(window, "Revoke"), "Revoke key");
  REQUIRE(soon([&] { return keys.rows().rowCount() == 0; }));
  CHECK(rig.request(key).status() == 401);
}

TEST_CASE("Suspending, boosting and removing a tenant act at once and leave the draft alone") {
  Rig rig(GENERATE(from_range(kWays)));
  ui::Window& window = rig.window();
  ui::Page& page = openTenant(rig, "acme");
  fill(window, "gpu value", "50");

  clickButton(page, "Suspend");
  awaitRevision(rig, 2);
  CHECK(rig.request("acme-key").status() == 403);
  clickButton(page, "Resume");
  awaitRevision(rig, 3);
  CHECK(rig.request("acme-key").status() == 200);

  clickButton(page, "Boost");
  ui::Dialog& boost = dialogTitled(window, "Boost acme");
  choose(boost, "Factor", 3);
  fill(boost, "Duration", "0s");
  CHECK(shows(boost, "at least a second"));
  const Time asked = realNow();
  fill(boost, "Duration", "30m");
  awaitRevision(rig, 4);
  const Time until = rig.session().policy()->tenants.at("acme").boost->until;
  CHECK(until > asked + 29min);
  CHECK(until < realNow() + 31min);
  auto& limits = find<ui::Table>(page, "Tenant's limits");
  CHECK(soon([&] { return cellText(limits, "rps", 1) == "10/s"; }));
  clickButton(page, "End boost");
  CHECK(soon([&] { return cellText(limits, "rps", 1) == "2/s"; }));

  clickButton(page, "Remove this tenant");
  clickButton(dialogTitled(window, "Remove acme"), "Remove tenant");
  REQUIRE(soon([&] { return shows(page, "Choose a tenant"); }));
  CHECK(rig.request("acme-key").status() == 401);
  CHECK(writtenAt(rig.console().draft().patch(), {"limits", "gpu"}) == "{ concurrency = 50 }");
  CHECK(writtenAt(rig.session().tree(), {"limits", "gpu"}) == "{ concurrency = 100 }");
}

TEST_CASE("A user is blocked and unblocked by exactly its id, whatever that holds") {
  Rig rig(GENERATE(from_range(kWays)));
  const QStringList names = {"<b>x</b>", "=1+1", "two\nlines", "a.b \"c\""};
  for (const QString& name : names) rig.request("calm-key", name.toStdString(), name.toStdString());
  ui::Page& page = openTenant(rig, "calm");
  choose(page, "Tenant's view", kUsersTab);
  auto& users = find<ui::Table>(page, "Heaviest users");

  int revision = 1;
  for (const QString& name : names) {
    CAPTURE(name);
    clickCell(users, name, 5);
    awaitRevision(rig, ++revision);
    CHECK(cellText(users, name, 0) == name);
    CHECK(cellText(find<ui::Table>(page, "Heaviest models"), name, 0) == name);
    CHECK(rig.request("calm-key", name.toStdString()).status() == 403);
    CHECK(soon([&] { return shows(rig.window(), name + " is blocked."); }));
  }
  CHECK(rig.request("calm-key", "someone else").status() == 200);

  choose(page, "Tenant's view", kAccessTab);
  for (const QString& name : names) {
    clickCell(find<ui::Table>(page, "Blocked users"), name, 1);
    awaitRevision(rig, ++revision);
    CHECK(rig.request("calm-key", name.toStdString()).status() == 200);
  }
  CHECK(rig.session().policy()->tenants.at("calm").users.empty());

  choose(page, "Tenant's view", kUsersTab);
  clickCell(users, names.last(), 0);
  auto& requests = find<ui::Table>(rig.window(), "Requests");
  REQUIRE(soon([&] { return requests.rows().rowCount() == 3; }));
  CHECK(columnTexts(requests, 3).count(names.last()) == 3);
}

TEST_CASE("A tenant's page opens on the limit that refuses, and leads to its refusals") {
  Rig rig(Way::InProcess);
  rig.keepRequesting("acme-key");
  REQUIRE(soon([&] {
    return rig.tenant("acme").limitedBy == "rps" &&
           rig.tenant("acme").activity.lastMinute.refused > 0;
  }));
  ui::Page& page = rig.open("tenants");
  auto& limits = find<ui::Table>(page, "Tenant's limits");
  REQUIRE(soon([&] { return limits.selectedId() == "rps"; }));
  CHECK(limits.rows().cell(limits.rows().rowOf("user-rpm"), 0).detail == "plan basic");
  auto& demand = find<ui::Chart>(page, "Demand/s");
  CHECK(soon([&] { return demand.peak() > 2; }));
  CHECK(demand.summary().contains("quota 2/s"));

  clickCell(limits, "rps", 4);
  CHECK(soon([&] { return shows(rig.window(), "acme is out of requests per second."); }));
}

TEST_CASE("With a viewer's token, or no connection, every lever is disabled with the reason") {
  Rig rig(Way::Remote);
  const bool isViewer = GENERATE(true, false);
  const auto window = rig.attach(isViewer ? kViewerToken : kAdminToken);
  ui::Session& session = window->console().session();
  REQUIRE(soon([&] { return session.hasData() && session.revision() == 1; }));
  window->console().go({"tenants"});
  REQUIRE(soon([&] { return find<ui::Table>(*window, "Tenant's limits").rows().rowCount() > 0; }));
  if (!isViewer) {
    rig.gateway().signal(SIGKILL);
    REQUIRE(soon([&] { return !session.isConnected(); }));
  }
  const auto checkDisabled = [&](const QString& name) {
    CAPTURE(name);
    auto& button = find<QAbstractButton>(*window, name);
    CHECK_FALSE(button.isEnabled());
    CHECK(button.toolTip().contains(isViewer ? "Read-only" : "Not connected"));
  };
  for (const char* name : {"Add a tenant", "Boost", "Suspend", "Remove this tenant"})
    checkDisabled(name);
  CHECK(find<ui::Table>(*window, "Tenant's limits").rows().rowCount() > 0);
  choose(*window, "Tenant's view", kAccessTab);
  for (const char* name : {"New key", "Block a user"}) checkDisabled(name);
  CHECK_FALSE(find<ui::Table>(*window, "Keys").rows().cell(0, 3).isLink);

  window->console().go({"policy"});
  for (const char* name : {"Add to the policy", "Import", "Add a limit"}) checkDisabled(name);
  CHECK_FALSE(find<ui::Field>(*window, "Value").isEnabled());
  CHECK(find<QAbstractButton>(*window, "Export").isEnabled());

  window->console().go({"history"});
  CHECK_FALSE(find<QAbstractButton>(*window, "Undo this revision").isEnabled());

  // With no answer to come, one tenant's figures must not pass for another's.
  if (isViewer) return;
  window->console().selectTenant("calm");
  window->console().go({"tenants"});
  CHECK(find<ui::Tile>(*window, "Offered").value() == "–");
}

}  // namespace sluice::test
