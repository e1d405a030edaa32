// The window's cost: its first frame, a quiet window, and every page on a gateway with 1,000
// tenants, 100,000 users and 10,000 requests a second. Usage: console_bench [SECONDS A PAGE]

#include <QApplication>
#include <algorithm>
#include <ctime>
#include <fstream>

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include "bench/crowd.hpp"
#include "ui/link/local_link.hpp"
#include "ui/link/remote_link.hpp"
#include "ui/shell/window.hpp"

namespace {

using namespace sluice;

double millisecondsOn(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

double residentMegabytes() {
  double total = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

/// A frame is all the CPU that the GUI thread used from the end of one repaint to the end of the
/// next: reading, models and layout as well as painting.
class FrameTimer : public QApplication {
public:
  using QApplication::QApplication;

  bool notify(QObject* receiver, QEvent* event) override {
    const bool repaints = event->type() == QEvent::UpdateRequest && receiver->isWidgetType();
    const bool handled = QApplication::notify(receiver, event);
    if (repaints) {
      const double now = millisecondsOn(CLOCK_THREAD_CPUTIME_ID);
      frames.push_back(now - std::exchange(lastEnd_, now));
    }
    return handled;
  }

  std::vector<double> frames;

private:
  double lastEnd_ = 0;
};

void runFor(std::chrono::milliseconds length) {
  QEventLoop loop;
  QTimer::singleShot(length, Qt::PreciseTimer, &loop, &QEventLoop::quit);
  loop.exec();
}

void runUntil(const std::function<bool()>& condition) {
  const QDeadlineTimer patience(60s);
  while (!condition()) {
    if (patience.hasExpired()) throw Error("the window never got its data");
    runFor(1ms);
  }
}

void measureFirstFrame(double startedAt) {
  ui::Window window(std::make_unique<ui::LocalLink>(host::Options{.listen = "127.0.0.1:0"}));
  window.show();
  runUntil([&] { return window.console().session().canEdit(); });
  window.repaint();
  fmt::print("First frame of the demo, with data: {:.0f} ms ({:.0f} ms of CPU)\n",
             millisecondsOn(CLOCK_MONOTONIC) - startedAt, millisecondsOn(CLOCK_PROCESS_CPUTIME_ID));
}

void measureQuiet(const test::TempDir& folder, std::chrono::milliseconds length) {
  ui::Window window(
      std::make_unique<ui::LocalLink>(host::Options{.upstream = "mock",
                                                    .listen = "127.0.0.1:0",
                                                    .adminListen = "127.0.0.1:0",
                                                    .stateDir = folder.path() / "state"}));
  window.show();
  runFor(3s);
  const double before = millisecondsOn(CLOCK_PROCESS_CPUTIME_ID);
  runFor(length);
  fmt::print("A quiet window with its gateway: {:.2f}% of a core\n",
             100 * (millisecondsOn(CLOCK_PROCESS_CPUTIME_ID) - before) /
                 static_cast<double>(length.count()));
}

void changeWeight(ui::Console& console) {
  static int weight = 1;
  console.session().command({control::Patch{patchAt({"tenants", "t1", "weight"}, ++weight)}},
                            &console, {});
}

void measurePages(FrameTimer& timer, ui::Window& window, std::chrono::milliseconds length) {
  window.show();
  runUntil([&] { return window.console().session().canEdit(); });
  const std::string& address = window.console().session().snapshot()->gateway.address;
  const test::Crowd crowd(parseAddress(address).port);
  const Time start = realNow();
  // Some pages are drawn again only when the policy changes.
  QTimer edits;
  edits.callOnTimeout([&] { changeWeight(window.console()); });
  edits.start(2s);
  window.console().selectTenant("t1");
  fmt::print("  {:<10} {:>7} {:>10} {:>8} {:>10}\n", "page", "frames", "median ms", "p99 ms",
             "memory MB");
  for (const ui::PageEntry& page : ui::pageRegistry()) {
    window.console().go({page.name()});
    runFor(1s);
    timer.frames.clear();
    runFor(length);
    std::vector<double> frames = timer.frames;
    std::ranges::sort(frames);
    const auto percentile = [&](std::size_t p) {
      return frames.empty() ? 0 : frames[frames.size() * p / 100];
    };
    fmt::print("  {:<10} {:>7} {:>10.1f} {:>8.1f} {:>10.0f}\n", page.title, frames.size(),
               percentile(50), percentile(99), residentMegabytes());
  }
  fmt::print("  {:.0f} requests a second\n",
             static_cast<double>(crowd.answered()) / toSeconds(realNow() - start));
}

}  // namespace

int main(int argc, char** argv) try {
  const double startedAt = millisecondsOn(CLOCK_MONOTONIC);
  const std::chrono::milliseconds length = 1s * (argc > 1 ? std::stoi(argv[1]) : 10);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  FrameTimer timer(argc, argv);
  const test::TempDir folder;
  measureFirstFrame(startedAt);
  measureQuiet(folder, length);

  const test::InstantUpstream upstream;
  const std::string config = test::crowdedConfig(upstream.url);
  {
    fmt::print("Attached to a crowded gateway\n");
    const test::Daemon gateway(config);
    ui::Window window(
        std::make_unique<ui::RemoteLink>(QUrl(ui::qs(gateway.adminUrl())), "admin-secret"));
    measurePages(timer, window, length);
  }
  malloc_trim(0);
  fmt::print("Hosting it (the memory is the gateway's too)\n");
  ui::Window window(std::make_unique<ui::LocalLink>(
      host::Options{.config = folder.write("crowded.toml", "version = 1\n" + config),
                    .listen = "127.0.0.1:0",
                    .adminListen = "127.0.0.1:0",
                    .stateDir = folder.path() / "crowded"}));
  measurePages(timer, window, length);
} catch (const std::exception& error) {
  fmt::print(stderr, "console_bench: {}\n", error.what());
  return 1;
}
