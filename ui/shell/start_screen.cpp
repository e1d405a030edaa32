#include "ui/shell/start_screen.hpp"

#include "base/error.hpp"
#include "ui/link/remote_link.hpp"
#include "ui/pages/files.hpp"
#include "ui/shell/gateways.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/card.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/icon_view.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

QWidget* startCard(Icon icon, const QString& title, const QString& explanation, QLayout* controls) {
  auto* head = row({new IconView(icon, Tone::Ok), {heading(title), 1}}, 10);
  return new Card(column({column({head, footnote(explanation)}, 4), controls}, 12),
                  Card::Kind::Panel, 16);
}

}  // namespace

StartScreen::StartScreen()
    : problem_(new Banner(Tone::No)),
      address_(new Field("Admin address", "http://127.0.0.1:8081")),
      token_(new Field("Token", "Admin or viewer token")),
      saved_(column({}, 2)) {
  setWindowTitle("Sluice");
  auto* brand =
      row({new IconView(Icon::Logo, Tone::Ok, 28), {new Label("Sluice", Type::Big), 1}}, 12);
  auto* tagline =
      new Label(muted("See who is being throttled, and why. Change it, and take it back."));
  auto* content = column({padded(column({brand, tagline}, 2), {0, 0, 0, 8}), problem_,
                          makeDemoCard(), makeUpstreamCard(), makeGatewayCard(), kStretch},
                         kCardGap);
  setLayout(padded(content, 28));
  setMinimumWidth(640);
  problem_->hide();
  setFocus();
}

QWidget* StartScreen::makeDemoCard() {
  auto* play = new Button("Play the demo", Button::Kind::Primary);
  connect(play, &Button::clicked, this, [this] { Q_EMIT hostChosen({}); });
  return startCard(Icon::Scenarios, "Watch the demo",
                   "Simulated tenants on a mock backend. It needs no server, key or network.",
                   row({play, kStretch}));
}

QWidget* StartScreen::makeUpstreamCard() {
  auto* upstream = new Field("Upstream address", "http://127.0.0.1:8000");
  auto* start = new Button("Start");
  auto* config = new Button("Open a config…");
  connect(start, &Button::clicked, this, [this, upstream] {
    const QString url = upstream->text().trimmed();
    if (url.isEmpty()) return setProblem("Give the address of an inference server.");
    Q_EMIT hostChosen({.upstream = url.toStdString()});
  });
  connect(upstream, &QLineEdit::returnPressed, start, &Button::click);
  connect(config, &Button::clicked, this, &StartScreen::chooseConfig);
  return startCard(Icon::Server, "Stand in front of a server",
                   "Runs a gateway in this window. Its limits start in shadow, and refuse nothing "
                   "until you say so.",
                   row({{upstream, 1}, start, config}));
}

QWidget* StartScreen::makeGatewayCard() {
  auto* attach = new Button("Connect");
  token_->setEchoMode(QLineEdit::Password);
  connect(attach, &Button::clicked, this, &StartScreen::chooseTypedGateway);
  for (Field* field : {address_, token_})
    connect(field, &QLineEdit::returnPressed, attach, &Button::click);
  return startCard(
      Icon::Plug, "Connect to a running gateway",
      "The token is SLUICE_ADMIN_TOKEN, or is in the gateway's state directory. It is kept in "
      "your keychain, if you have one.",
      column({row({{address_, 1}, {token_, 1}, attach}), saved_}, 8));
}

void StartScreen::chooseConfig() {
  askFileToOpen(this, "Open a config", kTomlFiles,
                [this](const QString& path) { Q_EMIT hostChosen({.config = path.toStdString()}); });
}

void StartScreen::chooseTypedGateway() {
  try {
    const QUrl url =
        parseAdminUrl(address_->text().isEmpty() ? address_->placeholderText() : address_->text());
    const QString token = token_->text();
    token_->clear();
    Q_EMIT gatewayChosen(url, token);
  } catch (const Error& error) {
    setProblem(error.what());
  }
}

void StartScreen::listSaved() {
  clearLayout(saved_);
  for (const QUrl& url : savedGateways()) {
    auto* open = new Button(url.toString(), Button::Kind::Quiet, Icon::History);
    auto* forget = new Button(Icon::Trash, "Forget " + url.toString());
    connect(open, &Button::clicked, this, [this, url] { Q_EMIT gatewayChosen(url, {}); });
    connect(forget, &Button::clicked, this, [this, url] {
      forgetGateway(url);
      listSaved();
    });
    saved_->addLayout(row({open, kStretch, forget}));
  }
}

void StartScreen::askForToken(const QUrl& url) {
  address_->setText(url.toString());
  token_->setFocus();
  problem_->set(Tone::Wait, "Enter the token for " + strong(url.authority()) + ".");
  problem_->show();
}

void StartScreen::setProblem(const QString& problem) {
  problem_->set(Tone::No, problem);
  problem_->setVisible(!problem.isEmpty());
}

/// A window grows by itself to fit its widgets' least sizes, but not to fit wrapped text.
bool StartScreen::event(QEvent* event) {
  const bool handled = QWidget::event(event);
  if (event->type() == QEvent::LayoutRequest || event->type() == QEvent::Resize) {
    setMinimumHeight(heightForWidth(width()));
  }
  return handled;
}

void StartScreen::showEvent(QShowEvent*) {
  listSaved();
}

}  // namespace sluice::ui
