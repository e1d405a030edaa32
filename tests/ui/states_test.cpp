#include <QApplication>
#include <QClipboard>
#include <QSettings>
#include <csignal>

#include "base/file.hpp"
#include "rig.hpp"
#include "storage/file_size_cap.hpp"
#include "ui/link/remote_link.hpp"
#include "ui/shell/gateways.hpp"
#include "ui/shell/launcher.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/dialog.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/slider.hpp"
#include "ui/widgets/table.hpp"
#include "ui/widgets/tile.hpp"

namespace sluice::test {
namespace {

QString freshnessOf(const ui::Window& window) {
  return find<ui::Pill>(window, "freshness").text();
}

}  // namespace

TEST_CASE("With no traffic the window offers a curl line, which works") {
  Rig rig{host::Options{.upstream = "mock"}};
  REQUIRE(soon([&] { return shows(rig.window(), "No traffic yet."); }));
  CHECK(find<ui::Tile>(rig.window(), "Refused (429)").value() == "–");
  clickButton(rig.window(), "Copy");
  Process curl({"sh", "-c", QApplication::clipboard()->text().toStdString()});
  CHECK(curl.wait() == 0);
  CHECK_THAT(curl.output(), hasText("completion_tokens"));
  REQUIRE(soon([&] { return !shows(rig.window(), "No traffic yet."); }));
}

TEST_CASE("A gateway that falls silent is STALE until it speaks again") {
  Rig rig(Way::Remote);
  rig.gateway().signal(SIGSTOP);
  REQUIRE(soon([&] { return freshnessOf(rig.window()) == "STALE"; }));
  CHECK(shows(rig.window(), "These figures are from"));
  rig.gateway().signal(SIGCONT);
  REQUIRE(soon([&] { return freshnessOf(rig.window()) == "LIVE"; }));
}

TEST_CASE(
    "Cut off, the window keeps its data and its draft, and reconnects to a gap in the charts") {
  Rig rig(Way::Remote);
  ui::Window& window = rig.window();
  rig.keepRequesting("calm-key");
  auto& table = find<ui::Table>(window, "Tenants");
  auto& chart = find<ui::Chart>(window, "Requests/s");
  clickCell(table, "acme");
  fill(window, "rps value", "7/s");
  REQUIRE(soon([&] { return chart.peak() > 0; }));

  rig.gateway().signal(SIGKILL);
  REQUIRE(soon([&] { return shows(window, "Your draft is kept. Trying again in 2 s."); }));
  CHECK(freshnessOf(window) == "STALE");
  CHECK(table.rows().rowCount() == 2);
  CHECK_FALSE(find<ui::Button>(window, "Apply").isEnabled());

  rig.restartGateway();
  REQUIRE(soon([&] { return freshnessOf(window) == "LIVE"; }));
  const auto isGap = [](const QPointF& point) { return std::isnan(point.y()); };
  REQUIRE(soon([&] { return std::ranges::any_of(chart.lines().at(0).points, isGap); }));
  CHECK_FALSE(isGap(chart.lines().at(0).points.front()));
  clickButton(window, "Apply");
  REQUIRE(soon([&] { return shows(window, "Applied as r2."); }));
}

TEST_CASE("A viewer sees everything and can change nothing, and a wrong token is told so") {
  const Rig rig(GENERATE(from_range(kWays)));
  const auto viewer = rig.attach(kViewerToken);
  clickCell(find<ui::Table>(*viewer, "Tenants"), "acme");
  CHECK(shows(*viewer, "Read-only."));
  CHECK_FALSE(find<ui::Field>(*viewer, "rps value").isEnabled());
  dragTo(find<ui::Slider>(*viewer, "rps"), 0.9);
  CHECK(viewer->console().draft().isEmpty());

  const auto stranger = rig.attach("not-the-token");
  REQUIRE(soon([&] { return shows(*stranger, "does not accept this token"); }));
  CHECK(freshnessOf(*stranger) == "NO DATA");
}

TEST_CASE("An upstream that is down, or that rejects the key, is named with the time") {
  ScriptedServer rejecting([](Wire& wire, const Message&) { wire.send(replyText(401, "{}")); });
  const bool isDown = GENERATE(true, false);
  Rig rig{host::Options{.upstream = isDown ? "http://127.0.0.1:" + std::to_string(unusedPort())
                                           : rejecting.url()}};
  rig.keepRequesting("");
  REQUIRE(soon([&] {
    return shows(rig.window(), isDown ? "main has been unreachable since"
                                      : "main has been rejecting the gateway's key since");
  }));
  REQUIRE(soon([&] { return shows(rig.window(), "failed at the upstream"); }));
}

TEST_CASE("With the disk full, traffic goes on, an edit fails with the cause, and it is told") {
  Rig rig(Way::InProcess);
  ui::Window& window = rig.window();
  clickCell(find<ui::Table>(window, "Tenants"), "acme");
  fill(window, "rps value", "7/s");
  {
    const FileSizeCap full;
    CHECK(rig.request("calm-key").status() == 200);
    REQUIRE(soon([&] { return shows(window, "Nothing can be saved."); }));
    clickButton(window, "Apply");
    REQUIRE(soon([&] { return shows(window, "was not stored"); }));
    CHECK(rig.session().revision() == 1);
    CHECK(rig.request("calm-key").status() == 200);
  }
  REQUIRE(soon([&] { return !shows(window, "Nothing can be saved."); }));
  clickButton(window, "Apply");
  REQUIRE(soon([&] { return shows(window, "Applied as r2."); }));
}

TEST_CASE("A store that is down is told, with what applies meanwhile") {
  Rig rig(Way::InProcess);
  auto snapshot = std::make_shared<telemetry::Snapshot>(*rig.session().snapshot());
  snapshot->gateway.store =
      telemetry::StoreHealth{.downSince = snapshot->at,
                             .cause = "connection refused",
                             .onFailure = "local",
                             .replicas = {{.name = "a"}, {.name = "b", .healthy = false}}};
  Q_EMIT rig.session().link().snapshotCame(snapshot);
  CHECK(shows(rig.window(), "Redis has been down since"));
  CHECK(shows(rig.window(), "Connection refused. Meanwhile each replica enforces its share"));
  CHECK(shows(rig.window(), "Redis down, 1 of 2 replicas"));
}

TEST_CASE("A port in use is named, and one click moves to a free one") {
  const ScriptedServer squatter;
  const std::string taken = "127.0.0.1:" + std::to_string(squatter.port());
  Rig rig{host::Options{.upstream = "mock", .listen = taken}};
  REQUIRE(soon([&] { return shows(rig.window(), "No client can connect."); }));
  CHECK(shows(rig.window(), ui::qs(taken)));
  clickButton(rig.window(), "Use a free port");
  REQUIRE(soon([&] { return shows(rig.window(), "Listening on 127.0.0.1:"); }));
  CHECK_FALSE(shows(rig.window(), "No client can connect."));
}

TEST_CASE("Closing a window that hosts live traffic asks, and then lets requests finish") {
  std::atomic<bool> mayAnswer = false;
  const ScriptedServer upstream([&](Wire& wire, const Message&) {
    if (eventually([&] { return mayAnswer.load(); })) wire.send(replyText(200, "{}"));
  });
  Rig rig{host::Options{.upstream = upstream.url()}};
  Wire client(rig.port());
  client.send(requestText("POST", "/v1/completions", R"({"prompt":"hello"})"));
  REQUIRE(soon([&] { return rig.session().snapshot()->activity.inFlight == 1; }));

  press(rig.window(), Qt::CTRL | Qt::Key_Q);
  clickButton(find<ui::Dialog>(rig.window()), "Cancel");
  CHECK(rig.window().isVisible());
  press(rig.window(), Qt::CTRL | Qt::Key_Q);
  auto& question = find<ui::Dialog>(rig.window());
  CHECK(shows(question, "let 1 running request finish"));
  clickButton(question, "Drain and close");
  REQUIRE(soon([&] { return shows(rig.window(), "Shutting down."); }));

  mayAnswer = true;
  CHECK(client.read().status() == 200);
  REQUIRE(soon([&] { return !rig.window().isVisible(); }));
}

TEST_CASE("Pausing a live gateway holds the picture and not the traffic") {
  Rig rig(GENERATE(from_range(kWays)));
  press(rig.window(), Qt::Key_Space);
  CHECK(freshnessOf(rig.window()) == "PAUSED");
  CHECK(rig.request("calm-key").status() == 200);
  bool heard = false;
  QObject::connect(
      &rig.session().link(), &ui::Link::snapshotCame, &rig.window(),
      [&](const telemetry::SnapshotPtr& snapshot) { heard = snapshot->total.offered == 1; });
  REQUIRE(soon([&] { return heard; }));
  CHECK(rig.session().snapshot()->total.offered == 0);
  clickButton(rig.window(), "Resume");
  CHECK(rig.session().snapshot()->total.offered == 1);
}

TEST_CASE("The palette finds commands and limits, and the help lists every shortcut") {
  Rig rig(Way::InProcess);
  ui::Window& window = rig.window();
  const auto run = [&](const QString& words) {
    press(window, Qt::CTRL | Qt::Key_K);
    type(window, words);
    press(window, Qt::Key_Return);
  };
  run("dark");
  CHECK(window.grab().toImage().pixelColor(2, 2) == QColor(0x1C, 0x20, 0x26));
  run("light");
  CHECK(window.grab().toImage().pixelColor(2, 2) == QColor(0xFF, 0xFF, 0xFF));
  run("calm user-rpm");
  CHECK(rig.console().tenant() == "calm");
  CHECK(find<ui::Field>(window, "user-rpm value").hasFocus());

  press(window, Qt::Key_Escape);
  press(window, Qt::Key_Question);
  auto& help = find<ui::Dialog>(window);
  for (const QAction* action : window.actions()) {
    if (!action->shortcut().isEmpty()) CHECK(shows(help, action->text()));
  }
}

TEST_CASE("Every control on every page has an accessible name") {
  Rig rig(Way::InProcess);
  rig.console().selectTenant("acme");
  for (const ui::PageEntry& page : ui::pageRegistry()) {
    rig.open(page.name());
    for (const QWidget* widget : rig.window().findChildren<QWidget*>()) {
      if (!widget->isVisible() || !(widget->focusPolicy() & Qt::TabFocus) || widget->focusProxy())
        continue;
      const auto* button = qobject_cast<const QAbstractButton*>(widget);
      INFO(page.title << ": " << widget->metaObject()->className());
      CHECK((!widget->accessibleName().isEmpty() || (button && !button->text().isEmpty())));
    }
  }
}

TEST_CASE("The start screen connects to a gateway, and remembers its address but not its token") {
  const Rig rig(Way::Remote);
  ui::Launcher launcher({});
  ui::StartScreen& start = launcher.showStartScreen();
  fill(start, "Upstream address", "ftp://nowhere");
  CHECK(shows(start, "or a URL such as"));
  fill(start, "Admin address", "http://gateway.invalid:8081");
  CHECK(shows(start, "in clear"));

  fill(start, "Admin address", rig.adminUrl().authority() + "/v1/");
  REQUIRE(soon([&] { return shows(start, "Enter the token for"); }));
  CHECK(soon([&] { return start.height() >= start.heightForWidth(start.width()); }));
  fill(start, "Token", kAdminToken);
  auto* window = qobject_cast<ui::Window*>(launcher.front());
  REQUIRE(window != nullptr);
  REQUIRE(soon([&] { return shows(*window, "it will be asked for each time"); }));
  CHECK(ui::savedGateways() == QList<QUrl>{rig.adminUrl()});
  QSettings settings;
  settings.sync();
  CHECK_THAT(readFile(settings.fileName().toStdString()), !hasText(kAdminToken));

  choose(*window, "Time range", static_cast<int>(telemetry::Range::Hour));
  window->close();
  launcher.attach(rig.adminUrl(), kAdminToken);
  CHECK(qobject_cast<ui::Window*>(launcher.front())->console().range() == telemetry::Range::Hour);
}

}  // namespace sluice::test
