#include "ui/shell/launcher.hpp"

#include <QSettings>

#include "ui/link/local_link.hpp"
#include "ui/link/remote_link.hpp"
#include "ui/shell/gateways.hpp"

namespace sluice::ui {

Launcher::Launcher(Preferences preferences) : preferences_(std::move(preferences)) {}

Launcher::~Launcher() {
  for (const QPointer<Window>& window : std::as_const(windows_)) delete window.data();
}

void Launcher::host(const host::Options& options) {
  open(std::make_unique<LocalLink>(options));
}

void Launcher::attach(const QUrl& url, const QString& token) {
  if (!token.isEmpty()) {
    open(std::make_unique<RemoteLink>(url, token));
    return;
  }
  readToken(url, this, [this, url](const QString& saved) {
    if (saved.isEmpty()) return showStartScreen().askForToken(url);
    open(std::make_unique<RemoteLink>(url, saved));
  });
}

StartScreen& Launcher::showStartScreen() {
  if (!start_) {
    start_ = std::make_unique<StartScreen>();
    connect(start_.get(), &StartScreen::hostChosen, this, &Launcher::hostFromStartScreen);
    connect(start_.get(), &StartScreen::gatewayChosen, this,
            [this](const QUrl& url, const QString& token) {
              closeWhere([](Session& session) { return !session.hasData(); });
              attach(url, token);
              if (!token.isEmpty()) rememberOnceConnected(*windows_.last(), url, token);
            });
  }
  start_->setProblem({});
  start_->show();
  start_->raise();
  start_->activateWindow();
  return *start_;
}

void Launcher::hostFromStartScreen(const host::Options& options) {
  // A demo holds the port that the new gateway will want, and has nothing to lose.
  closeWhere([](Session& session) { return session.hasPlayer(); });
  try {
    host(options);
  } catch (const Error& error) {
    start_->setProblem(error.what());
  }
}

void Launcher::closeWhere(const std::function<bool(Session&)>& condition) {
  for (const QPointer<Window>& window : std::as_const(windows_)) {
    if (window && condition(window->console().session()) && window->close()) delete window.data();
  }
}

Window& Launcher::open(std::unique_ptr<Link> link) {
  auto* window = new Window(std::move(link));
  window->setAttribute(Qt::WA_DeleteOnClose);
  windows_.removeAll(nullptr);
  windows_.append(window);
  if (preferences_.remembers) {
    window->restoreLayout(QSettings());
    connect(window, &Window::closing, this, [window] {
      QSettings settings;
      window->saveLayout(settings);
    });
  }
  if (preferences_.size.isValid()) window->resize(preferences_.size);
  if (!preferences_.page.isEmpty()) window->console().go({preferences_.page});
  connect(window, &Window::anotherGatewayAsked, this, [this] { showStartScreen(); });
  window->show();
  if (start_) start_->hide();
  return *window;
}

void Launcher::rememberOnceConnected(Window& window, const QUrl& url, const QString& token) {
  Console* console = &window.console();
  const auto remember = [console, url, token] {
    saveGateway(url);
    saveToken(url, token, console, [console](const QString&) {
      console->notify(Tone::Muted,
                      "No keychain took the token, so it will be asked for each time.");
    });
  };
  connect(&console->session(), &Session::snapshotChanged, console, remember,
          Qt::SingleShotConnection);
}

QWidget* Launcher::front() const {
  if (!windows_.isEmpty() && windows_.last()) return windows_.last();
  return start_.get();
}

void Launcher::closeAll() {
  if (start_) start_->close();
  for (const QPointer<Window>& window : std::as_const(windows_)) {
    if (window) window->drainAndClose();
  }
}

}  // namespace sluice::ui
