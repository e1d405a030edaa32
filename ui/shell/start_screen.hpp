#pragma once

#include <QUrl>
#include <QWidget>

#include "host/options.hpp"

class QVBoxLayout;

namespace sluice::ui {

class Banner;
class Field;

/// Chooses what a window opens on: the demo, an upstream, a config file or a running gateway.
class StartScreen : public QWidget {
  Q_OBJECT

public:
  StartScreen();

  /// Fills the address in, and waits for its token.
  void askForToken(const QUrl& url);
  void setProblem(const QString& problem);

Q_SIGNALS:
  void hostChosen(const sluice::host::Options& options);
  /// With no token, the keychain's is meant.
  void gatewayChosen(const QUrl& url, const QString& token);

protected:
  bool event(QEvent* event) override;
  void showEvent(QShowEvent* event) override;

private:
  QWidget* makeDemoCard();
  QWidget* makeUpstreamCard();
  QWidget* makeGatewayCard();
  void chooseConfig();
  void chooseTypedGateway();
  void listSaved();

  Banner* problem_;
  Field* address_;
  Field* token_;
  QVBoxLayout* saved_;
};

}  // namespace sluice::ui
