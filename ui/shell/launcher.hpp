#pragma once

#include "ui/shell/start_screen.hpp"
#include "ui/shell/window.hpp"

namespace sluice::ui {

/// Opens the application's windows, and remembers their layout and the gateways they were on.
class Launcher : public QObject {
  Q_OBJECT

public:
  struct Preferences {
    QString page;           ///< empty: the one that was open last
    QSize size;             ///< invalid: as it was last
    bool remembers = true;  ///< false: it neither reads nor writes the user's layout
  };

  explicit Launcher(Preferences preferences);
  ~Launcher() override;

  /// Throws an Error if the gateway cannot start.
  void host(const host::Options& options);
  /// With no token, it takes the keychain's or else asks for one.
  void attach(const QUrl& url, const QString& token = {});
  StartScreen& showStartScreen();

  /// The newest window, else the start screen, else null.
  QWidget* front() const;
  /// Drains and closes everything. A second call does not wait.
  void closeAll();

private:
  Window& open(std::unique_ptr<Link> link);
  void hostFromStartScreen(const host::Options& options);
  void rememberOnceConnected(Window& window, const QUrl& url, const QString& token);
  void closeWhere(const std::function<bool(Session&)>& condition);

  Preferences preferences_;
  QList<QPointer<Window>> windows_;
  std::unique_ptr<StartScreen> start_;
};

}  // namespace sluice::ui
