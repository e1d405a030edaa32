#include <QApplication>
#include <QSettings>
#include <QSocketNotifier>
#include <QSslConfiguration>
#include <csignal>
#include <iostream>

#include <CLI/CLI.hpp>
#include <unistd.h>

#include "common/host_options.hpp"
#include "policy/quantity.hpp"
#include "ui/link/remote_link.hpp"
#include "ui/shell/launcher.hpp"
#include "ui/widgets/choice.hpp"

namespace {

using namespace sluice;

struct Arguments {
  host::Options host;
  std::string connect;
  std::string caFile;
  bool start = false;
  std::string page;
  std::string theme;
  std::pair<int, int> size{-1, -1};
  std::string screenshot;
  std::string after = "2s";
};

void describeOptions(CLI::App& command, Arguments& arguments) {
  std::vector<std::string> pages;
  for (const ui::PageEntry& page : ui::pageRegistry()) pages.push_back(page.name().toStdString());

  command.set_version_flag("--version", "sluice " SLUICE_VERSION);
  app::addHostOptions(command, arguments.host);
  auto* connect =
      command.add_option("--connect", arguments.connect, "Attach to a running gateway's admin API")
          ->type_name("URL")
          ->excludes("--config", "--upstream", "--scenario", "--listen", "--admin-listen",
                     "--state-dir", "--store", "--threads");
  command.add_option("--ca-file", arguments.caFile, "Also trust these certificates when attaching")
      ->check(CLI::ExistingFile);
  command.add_flag("--start", arguments.start, "Open the start screen")
      ->excludes(connect)
      ->excludes("--config", "--upstream", "--scenario");
  command.add_option("--page", arguments.page, "The page to open")
      ->transform(CLI::IsMember(pages, CLI::ignore_case));
  command.add_option("--theme", arguments.theme, "Left out: as last chosen, else the desktop's")
      ->check(CLI::IsMember({"light", "dark"}));
  command.add_option("--size", arguments.size, "The window's size")
      ->delimiter('x')
      ->type_name("WIDTHxHEIGHT");
  auto* screenshot = command
                         .add_option("--screenshot", arguments.screenshot,
                                     "Save a picture of the window and exit; needs no display")
                         ->type_name("OUT.png");
  command.add_option("--after", arguments.after, "How long to run before the picture (2s)")
      ->type_name("DURATION")
      ->needs(screenshot);
  command.footer(
      "With no options it plays the demo. --connect takes its token from SLUICE_ADMIN_TOKEN or\n"
      "SLUICE_VIEWER_TOKEN, else from the keychain, else it asks.");
}

void chooseTheme(const Arguments& arguments) {
  using Choice = ui::Theme::Choice;
  ui::Theme& theme = ui::Theme::instance();
  if (!arguments.theme.empty()) {
    theme.choose(arguments.theme == "dark" ? Choice::Dark : Choice::Light);
  } else if (arguments.screenshot.empty()) {
    theme.choose(static_cast<Choice>(std::clamp(QSettings().value("theme").toInt(), 0, 2)));
    QObject::connect(&theme, &ui::Theme::changed,
                     [&theme] { QSettings().setValue("theme", static_cast<int>(theme.choice())); });
  }
}

/// SIGINT and SIGTERM drain, as they do for the headless gateway.
void closeOnSignals(ui::Launcher& launcher) {
  static std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw Error("cannot make a pipe: too many open files");
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int) { std::ignore = write(ends[1], "!", 1); });
  }
  auto* notifier = new QSocketNotifier(ends[0], QSocketNotifier::Read, &launcher);
  QObject::connect(notifier, &QSocketNotifier::activated, &launcher, [&launcher] {
    if (char byte = 0; read(ends[0], &byte, 1) == 1) launcher.closeAll();
  });
}

void takeScreenshotLater(const ui::Launcher& launcher, const Arguments& arguments) {
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(parseDuration(arguments.after));
  QTimer::singleShot(wait, Qt::PreciseTimer, &launcher, [&launcher, file = arguments.screenshot] {
    const bool saved = launcher.front() && launcher.front()->grab().save(ui::qs(file));
    if (!saved) std::cerr << "sluice: cannot write " << file << '\n';
    QApplication::exit(saved ? 0 : 1);
  });
}

void trust(const std::string& caFile) {
  QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
  if (!tls.addCaCertificates(ui::qs(caFile))) throw Error(caFile + " holds no PEM certificate");
  QSslConfiguration::setDefaultConfiguration(tls);
}

/// Without a display QApplication would abort.
void choosePlatform(const Arguments& arguments) {
  const auto isSet = [](const char* name) { return !qEnvironmentVariableIsEmpty(name); };
  if (isSet("QT_QPA_PLATFORM")) return;
  if (!arguments.screenshot.empty()) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
  } else if (!isSet("DISPLAY") && !isSet("WAYLAND_DISPLAY")) {
    throw Error(
        "there is no display. Run `sluiced serve` here, and `sluice --connect URL` from a "
        "desktop.");
  }
}

int run(const Arguments& arguments, char** argv) {
  choosePlatform(arguments);
  int ownArguments = 1;
  const QApplication application(ownArguments, argv);
  QApplication::setOrganizationName("sluice");
  QApplication::setApplicationName("console");
  QApplication::setApplicationVersion(SLUICE_VERSION);
  QApplication::setDesktopFileName("sluice");
  chooseTheme(arguments);
  QApplication::setWindowIcon(ui::applicationIcon());
  if (!arguments.caFile.empty()) trust(arguments.caFile);

  ui::Launcher launcher({.page = ui::qs(arguments.page),
                         .size = {arguments.size.first, arguments.size.second},
                         .remembers = arguments.screenshot.empty()});
  closeOnSignals(launcher);
  if (arguments.start) {
    launcher.showStartScreen();
  } else if (!arguments.connect.empty()) {
    launcher.attach(
        ui::parseAdminUrl(ui::qs(arguments.connect)),
        qEnvironmentVariable("SLUICE_ADMIN_TOKEN", qEnvironmentVariable("SLUICE_VIEWER_TOKEN")));
  } else {
    launcher.host(arguments.host);
  }
  if (!arguments.screenshot.empty()) takeScreenshotLater(launcher, arguments);
  return QApplication::exec();
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App command("Sluice: an operations console for LLM traffic", "sluice");
  Arguments arguments;
  describeOptions(command, arguments);
  CLI11_PARSE(command, argc, argv);
  return run(arguments, argv);
} catch (const std::exception& error) {
  std::cerr << "sluice: " << error.what() << '\n';
  return 1;
}
