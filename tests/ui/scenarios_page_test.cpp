#include <QAbstractItemView>
#include <QFileDialog>
#include <QTest>
#include <ctime>

#include <fmt/format.h>

#include "rig.hpp"
#include "ui/pages/scenarios/variant_card.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/chart.hpp"
#include "ui/widgets/combo_box.hpp"
#include "ui/widgets/slider.hpp"

namespace sluice::test {
namespace {

/// One user, whose third request is refused for two seconds.
constexpr std::string_view kTinyScenario = R"(version = 1
[scenario]
title = "Tiny"
compare = "no-limits"
window = "2s"
client = { user = "app", answer = "Forty-two." }
[[captions]]
text = "All is calm."
[[captions]]
when = "refused_share > 0.5"
text = "Swamped: {refused} refused."
[tenants.app]
limits.rate = { per = "user", requests = "1/2s", burst = 2 }
[traffic.app]
label = "Visitors"
rate = "0/s"
output = 5
)";

struct TinyShow {
  TempDir folder;
  Rig rig{host::Options{.scenario = folder.write("tiny.toml", kTinyScenario)}};
  ui::Window& window = rig.window();
  ui::Page& page = rig.open("scenarios");
};

void pickFromMenu(const QWidget& window, const QString& item) {
  auto& menu = find<ui::ComboBox>(window, "Scenario");
  REQUIRE(menu.findText(item) >= 0);
  click(menu);
  QAbstractItemView* list = menu.view();
  REQUIRE(soon([&] { return list->isVisible(); }));
  QTest::keyClick(list, Qt::Key_Home);
  for (int i = 0; i < menu.findText(item); ++i) QTest::keyClick(list, Qt::Key_Down);
  QTest::keyClick(list, Qt::Key_Return);
}

void answerFileDialog(const QWidget& window, const std::filesystem::path& file) {
  auto& dialog = find<QFileDialog>(window);
  find<QLineEdit>(dialog, "fileNameEdit").setText(QString::fromStdString(file));
  QTest::keyClick(&find<QLineEdit>(dialog, "fileNameEdit"), Qt::Key_Return);
  REQUIRE(soon([&] { return findNow<QFileDialog>(window) == nullptr; }));
}

double peakOfLine(const ui::Chart& chart, std::size_t line) {
  double peak = 0;
  for (const QPointF& point : chart.lines().at(line).points) peak = std::max(peak, point.y());
  return peak;
}

TEST_CASE("dragging a source's slider floods both sides, and the caption follows") {
  TinyShow show;
  REQUIRE(soon([&] { return shows(show.window, "All is calm."); }));
  choose(show.window, "Speed", 2);
  dragTo(find<ui::Slider>(show.window, "Visitors"), 1);
  REQUIRE(soon([&] { return shows(show.window, "Swamped: "); }));

  const auto sides = show.page.findChildren<ui::VariantCard*>();
  REQUIRE(sides.size() == 2);
  const ui::Chart& unlimited = *sides[0]->charts().front();
  const ui::Chart& limited = *sides[1]->charts().front();
  CHECK(peakOfLine(unlimited, 0) == peakOfLine(limited, 0));
  CHECK(peakOfLine(unlimited, 2) == 0);
  CHECK(peakOfLine(limited, 2) > 0);
  REQUIRE(soon([&] { return show.rig.tenant("app").state == telemetry::TenantState::Throttled; }));

  choose(show.window, "View", 0);
  CHECK_FALSE(sides[0]->isVisible());
  clickButton(show.window, "Add scraper");
  find<ui::Slider>(show.window, "Added scraper 1");
  clickButton(show.window, "Restart");
  REQUIRE(soon([&] { return shows(show.window, "All is calm."); }));
  REQUIRE(soon([&] { return !findNow<ui::Slider>(show.window, "Added scraper 1"); }));
}

TEST_CASE("the client pane answers, then counts down to its retry") {
  TinyShow show;
  REQUIRE(soon([&] { return shows(show.window, "All is calm."); }));
  fill(show.window, "Question", "<b>What</b> is it?");
  REQUIRE(soon([&] { return shows(show.window, "Forty-two."); }));
  CHECK(shows(show.window, "<b>What</b> is it?"));

  clickButton(show.window, "Play or pause");
  REQUIRE(soon([&] { return show.rig.session().isPaused(); }));
  for (int i = 0; i < 3; ++i) clickButton(show.window, "Send");
  REQUIRE(soon([&] { return shows(show.window, "High demand"); }));
  CHECK(shows(show.window, "429, rate_limit, Retry-After: "));
  clickButton(show.window, "Play or pause");
  REQUIRE(soon([&] { return shows(show.window, "on the retry"); }));
}

TEST_CASE("a broken scenario file gets its line, and the playing one goes on") {
  TinyShow show;
  REQUIRE(soon([&] { return shows(show.window, "All is calm."); }));
  const auto startedAt = show.rig.session().snapshot()->gateway.startedAt;
  pickFromMenu(show.window, "Open a file…");
  answerFileDialog(show.window, show.folder.write("bad.toml", "version = 1\n[traffic.a]\nrat = 5"));
  REQUIRE(soon([&] { return shows(show.window, "bad.toml:3: traffic.a.rat"); }));
  fill(show.window, "Question", "Still there?");
  REQUIRE(soon([&] { return shows(show.window, "Forty-two."); }));
  CHECK(show.rig.session().snapshot()->gateway.startedAt == startedAt);
}

TEST_CASE("a shipped lesson can be chosen, saved as a file, and presented") {
  TinyShow show;
  REQUIRE(soon([&] { return shows(show.window, "All is calm."); }));
  pickFromMenu(show.window, "The eleventh request");
  REQUIRE(soon([&] { return shows(show.window, "Think of a bucket"); }));
  REQUIRE(soon([&] { return show.rig.tenant("school").name == "school"; }));

  const auto copy = show.folder.path() / "mine.toml";
  pickFromMenu(show.window, "Save a copy…");
  answerFileDialog(show.window, copy);
  CHECK(sim::loadScenario(copy.string())->title == "The eleventh request");

  clickButton(show.window, "Present");
  CHECK(ui::Theme::instance().hasLargeType());
  clickButton(show.window, "Stop presenting");
  CHECK_FALSE(ui::Theme::instance().hasLargeType());
}

TEST_CASE("on a live gateway the Scenarios page says where to find the player") {
  Rig rig(Way::InProcess);
  rig.open("scenarios");
  CHECK(shows(rig.window(), "sluice --scenario"));
}

/// Counts the times that a window is drawn.
struct FrameCounter final : QObject {
  bool eventFilter(QObject*, QEvent* event) override {
    if (event->type() == QEvent::UpdateRequest) ++frames;
    return false;
  }
  int frames = 0;
};

double threadCpuMillis() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return 1e3 * static_cast<double>(used.tv_sec) + 1e-6 * static_cast<double>(used.tv_nsec);
}

TEST_CASE("deadline day's frame rate, in split view at 10×", "[.][player-frames]") {
  Rig rig(host::Options{.scenario = "deadline-day"});
  rig.open("scenarios");
  find<ui::ComboBox>(rig.window(), "Left side");
  choose(rig.window(), "Speed", 2);
  FrameCounter counter;
  rig.window().installEventFilter(&counter);
  QEventLoop loop;
  for (int second = 1; second <= 10; ++second) {
    counter.frames = 0;
    const double before = threadCpuMillis();
    QTimer::singleShot(1000, Qt::PreciseTimer, &loop, &QEventLoop::quit);
    loop.exec();
    REQUIRE(counter.frames > 0);
    fmt::print("second {:>2}: {:>3} frames, {:.1f} ms of CPU each\n", second, counter.frames,
               (threadCpuMillis() - before) / counter.frames);
  }
}

}  // namespace
}  // namespace sluice::test
