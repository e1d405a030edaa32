#include <QApplication>
#include <QClipboard>
#include <QTest>

#include "page_input.hpp"
#include "ui/pages/requests/record_words.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/field.hpp"

namespace sluice::test {
namespace {

using ui::RequestColumn;

QStringList requestsColumn(ui::Window& window, RequestColumn column) {
  return columnTexts(find<ui::Table>(window, "Requests"), static_cast<int>(column));
}

QString requestIdOf(const Message& reply) {
  return ui::qs(reply.header("x-sluice-request-id"));
}

/// How many of ten requests at once are refused.
int refusalsInBurst(const Rig& rig) {
  int refused = 0;
  for (int i = 0; i < 10; ++i) refused += rig.request("acme-key", "ann").status() == 429 ? 1 : 0;
  return refused;
}

/// `acme` may make two requests a day, so that the outcomes do not depend on the machine's speed.
std::string twoADay() {
  std::string config = twoTenants();
  return config.replace(config.find("\"2/s\""), 5, R"("2/day", algorithm = "sliding-log")");
}

}  // namespace

TEST_CASE("An operator finds a throttled tenant, sees why, raises the limit, and takes that back") {
  Rig rig(GENERATE(from_range(kWays)), twoADay());
  ui::Window& window = rig.window();
  rig.keepRequesting("acme-key", "ann");

  auto& tenants = find<ui::Table>(window, "Tenants");
  REQUIRE(soon([&] { return cellText(tenants, "acme", 1) == "Throttled"; }));
  clickCell(tenants, "acme", 7);
  REQUIRE(window.pageName() == "requests");
  auto& why = find<QWidget>(window, "why");
  REQUIRE(soon([&] { return shows(why, "acme is out of requests per day."); }));
  auto& checks = find<ui::Table>(why, "Limits checked");
  const qsizetype rps = columnTexts(checks, 0).indexOf("rps");
  CHECK(columnTexts(checks, 3).value(rps) == "Refused");
  CHECK(columnTexts(checks, 3).count("Refused") == 1);
  CHECK(shows(why, "Nothing was charged."));

  clickButton(why, "Preview a higher limit");
  fill(window, "rps value", "100k/day");
  CHECK(refusalsInBurst(rig) == 10);
  clickButton(window, "Apply");
  REQUIRE(soon([&] { return rig.session().revision() == 2; }));
  CHECK(refusalsInBurst(rig) == 0);
  choose(window.page(), "Outcome", 0);
  pointAt(window, QPoint(1, 1));
  REQUIRE(soon([&] { return requestsColumn(window, RequestColumn::Outcome).value(0) == "200"; }));

  rig.open("history");
  clickCell(find<ui::Table>(window, "Revisions"), "2");
  auto& revision = find<QWidget>(window, "revision");
  CHECK(shows(revision, "tenants.acme.limits.rps.requests"));
  CHECK(shows(revision, "100k/day"));
  clickButton(revision, "Undo this revision");
  REQUIRE(soon([&] { return shows(revision, "It was undone by r3."); }));
  CHECK(refusalsInBurst(rig) == 10);

  rig.open("requests");
  pointAt(window, QPoint(1, 1));
  REQUIRE(soon([&] { return requestsColumn(window, RequestColumn::Outcome).value(0) == "429"; }));
  auto& requests = find<ui::Table>(window, "Requests");
  clickCell(requests, requests.rows().idAt(0));
  CHECK(soon(
      [&] { return checks.rows().cell(static_cast<int>(rps), 0).detail == "this tenant, r3"; }));
}

TEST_CASE("Requests are found by filter and by id, and a filter that cannot be read says why") {
  Rig rig(GENERATE(from_range(kWays)), twoADay());
  ui::Window& window = rig.window();
  rig.open("requests");
  auto& table = find<ui::Table>(window, "Requests");
  const QString first = requestIdOf(rig.request("calm-key", "carl"));
  REQUIRE(refusalsInBurst(rig) == 8);
  const auto rowsBecome = [&](int count) {
    return soon([&] { return table.rows().rowCount() == count; });
  };
  REQUIRE(rowsBecome(11));

  press(window, Qt::Key_Slash);
  type(window, "tenant:acme");
  REQUIRE(rowsBecome(10));
  choose(window.page(), "Outcome", 1);
  REQUIRE(rowsBecome(2));
  CHECK(requestsColumn(window, RequestColumn::User) == QStringList{"ann", "ann"});

  fill(window, "Filter requests", "colour:red");
  CHECK(shows(window.page(), "\"colour\" is no field"));

  // Enter comes before the gateway has answered, while the table still has other requests.
  fill(window, "Filter requests", "tenant:acme");
  REQUIRE(rowsBecome(2));
  auto& field = find<QLineEdit>(window, "Filter requests");
  field.setText(first);
  QTest::keyClick(&field, Qt::Key_Return);
  auto& why = find<QWidget>(window, "why");
  REQUIRE(soon([&] { return shows(why, first); }));
  CHECK(shows(why, "It was admitted."));
  CHECK(soon([&] { return shows(why, "as the server reported"); }));
  CHECK(findNow<ui::Button>(why, "Preview a higher limit") == nullptr);
}

TEST_CASE("Why stays on its request, and a row held under the pointer can still be opened") {
  Rig rig(Way::InProcess, twoADay());
  ui::Window& window = rig.window();
  rig.open("requests");
  auto& table = find<ui::Table>(window, "Requests");
  const QString old = requestIdOf(rig.request("calm-key", "carl"));
  pointAt(window, QPoint(1, 1));
  REQUIRE(soon([&] { return table.rows().rowOf(old) == 0; }));

  pointAt(*table.viewport(), QPoint(40, 200));
  for (int i = 0; i < 120; ++i) rig.request("calm-key", "dora");
  REQUIRE(soon([&] { return table.rows().waitingRows() == 100; }));
  click(*table.viewport(), QPoint(40, 10));
  auto& why = find<QWidget>(window, "why");
  CHECK(shows(why, old));

  pointAt(window, QPoint(1, 1));
  REQUIRE(soon([&] { return table.rows().rowOf(old) < 0; }));
  CHECK(shows(why, old));
}

TEST_CASE("Why charts the refused user's balance from that user's own requests") {
  Rig rig(Way::InProcess,
          twoTenants() +
              R"(limits.few = { per = "user", requests = "3/day", algorithm = "sliding-log" })");
  rig.request("calm-key", "other");
  for (int i = 0; i < 4; ++i) rig.request("calm-key", "carl");
  rig.open("requests");
  const auto& points = find<ui::Chart>(rig.window(), "This user, lately").lines().at(0).points;
  std::vector<double> levels;
  for (const QPointF& point : points) levels.push_back(point.y());
  CHECK(levels == std::vector<double>{3, 2, 1, 0});
}

TEST_CASE("A client's text stays text in the Requests page's cells, tooltips, copy and CSV") {
  Rig rig(GENERATE(from_range(kWays)),
          twoTenants() +
              R"(limits.none = { per = "user", requests = "1/day", algorithm = "sliding-log" })");
  ui::Window& window = rig.window();
  rig.open("requests");
  auto& table = find<ui::Table>(window, "Requests");
  auto& why = find<QWidget>(window, "why");

  for (const QString name : {"<b>x</b>", "=1+1", "two\nlines"}) {
    CAPTURE(name);
    rig.request("calm-key", name.toStdString(), name.toStdString());
    const QString id = requestIdOf(rig.request("calm-key", name.toStdString(), name.toStdString()));
    clickCell(table, id);
    CHECK(cellText(table, id, static_cast<int>(RequestColumn::User)) == name);
    CHECK(tooltipOver(table, id, static_cast<int>(RequestColumn::Endpoint)) == name);
    CHECK(tooltipOver(table, id, static_cast<int>(RequestColumn::Outcome)) ==
          name + " is out of requests per day.");
    CHECK(shows(why, name + " is out of"));
    clickButton(why, "Copy");
    CHECK(QApplication::clipboard()->text().contains("429: " + ui::oneLine(name) + " is out of"));
  }

  const TempDir folder;
  const QString csv = ui::qs(exportedBy(window, "Export CSV", folder));
  CHECK(csv.count("\r\n") == 7);
  CHECK(csv.count(",<b>x</b>,") == 4);
  CHECK(csv.count(",'=1+1,") == 4);
  CHECK(csv.count(",\"two\nlines\",") == 4);
}

TEST_CASE("An export to a place that cannot be written says so") {
  Rig rig(Way::InProcess);
  rig.open("requests");
  const TempDir folder;
  clickButton(rig.window(), "Export CSV");
  nameFile(rig.window(), folder.path() / "no such folder" / "requests.csv");
  CHECK(soon([&] { return shows(rig.window(), "requests.csv was not saved"); }));
}

}  // namespace sluice::test
