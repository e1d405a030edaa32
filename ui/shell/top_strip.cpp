#include "ui/shell/top_strip.hpp"

#include <QMenu>
#include <QPainter>

#include "ui/models/words.hpp"
#include "ui/theme/box.hpp"
#include "ui/widgets/button.hpp"
#include "ui/widgets/choice.hpp"
#include "ui/widgets/gauges.hpp"
#include "ui/widgets/icon_view.hpp"
#include "ui/widgets/label.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

/// Looks like a search field, and opens the command palette.
class PaletteButton : public Button {
public:
  explicit PaletteButton(QAction* action) : Button("Search or run"), keys_(action->shortcut()) {
    follow(action);
  }

  QSize sizeHint() const override { return {scaled(196), scaled(28)}; }

protected:
  void paintEvent(QPaintEvent*) override {
    const Colors& c = colors();
    QPainter painter(this);
    paintBox(painter, rect(), c.window, hasFocus() ? c.ok : underMouse() ? c.edge : c.line);
    paintIcon(painter, QRect(9, (height() - 16) / 2, 16, 16), Icon::Search, c.muted);
    const QRect words = rect().adjusted(32, 0, -10, 0);
    paintText(painter, words, muted(text()));
    paintText(painter, words, note(keys_.toString(QKeySequence::NativeText)), Type::Body,
              Tone::Muted, Qt::AlignRight);
  }

private:
  QKeySequence keys_;
};

std::pair<Tone, const char*> freshnessOf(const Session& session) {
  if (!session.hasData()) return {Tone::Muted, "NO DATA"};
  if (session.isStale() || !session.isConnected()) return {Tone::No, "STALE"};
  if (session.isPaused()) return {Tone::Muted, "PAUSED"};
  if (session.snapshot()->gateway.simulated) return {Tone::Wait, "SIMULATED"};
  return {Tone::Ok, "LIVE"};
}

Text storeFact(const telemetry::StoreHealth& store) {
  const auto healthy = std::ranges::count(store.replicas, true, &telemetry::ReplicaHealth::healthy);
  const QString replicas = countText(std::ssize(store.replicas), "replica");
  return (store.downSince ? toned(Tone::No, "Redis down") : Text("Redis ok")) + ", " +
         (healthy == std::ssize(store.replicas)
              ? Text(replicas)
              : toned(Tone::Wait, countText(healthy) + " of " + replicas));
}

Text factsOf(const Session& session) {
  const telemetry::GatewayInfo& gateway = session.snapshot()->gateway;
  const char* gap = "     ";
  Text facts;
  if (!session.local()) {
    facts += session.link().where() + gap;
  } else if (!gateway.address.empty()) {
    facts += (gateway.simulated ? "Real requests welcome on " : "Listening on ") +
             qs(gateway.address) + gap;
  }
  if (gateway.store) facts += storeFact(*gateway.store) + gap;
  return facts + QString("Policy r%1").arg(session.snapshot()->revision);
}

QString replicaList(const telemetry::GatewayInfo& gateway) {
  if (!gateway.store) return {};
  QStringList lines = {"Store: " + qs(gateway.store->address)};
  for (const telemetry::ReplicaHealth& replica : gateway.store->replicas) {
    lines << qs(replica.name) + ": " +
                 (replica.healthy
                      ? QString("r%1, %2 in flight, %3/s")
                            .arg(replica.revision)
                            .arg(countText(replica.inFlight), compactText(replica.offeredRate))
                      : "last seen " + clockText(replica.lastSeen));
  }
  return lines.join('\n');
}

Button* menuButton(const Actions& actions) {
  auto* button = new Button(Icon::Menu, "Menu");
  auto* menu = new QMenu(button);
  for (const QList<QAction*>& group : actions.groups()) {
    menu->addSeparator();
    menu->addActions(group);
  }
  QObject::connect(button, &Button::clicked, menu, [button, menu] {
    menu->popup(button->mapToGlobal(
        QPoint(button->width() - menu->sizeHint().width(), button->height() + 6)));
  });
  return button;
}

}  // namespace

TopStrip::TopStrip(Console& console, const Actions& actions)
    : console_(console),
      name_(new Label),
      state_(new Pill),
      facts_(new Label({}, Type::Body, Tone::Muted)),
      range_(new Choice("Time range", {"1 min", "5 min", "1 h", "24 h"})),
      pause_(new Button("Pause", Button::Kind::Normal, Icon::Pause)) {
  setFixedHeight(48);
  state_->setObjectName("freshness");
  name_->setMaximumWidth(260);
  facts_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  QWidget* brand = boxed(row({new IconView(Icon::Logo, Tone::Ok), {heading("Sluice"), 1}}));
  brand->setFixedWidth(148);
  auto* controls =
      row({range_, pause_, new PaletteButton(actions.palette), menuButton(actions)}, 10);
  setLayout(padded(row({brand, name_, state_, {facts_, 1}, controls}, 14), {18, 0, 12, 1}));

  pause_->follow(actions.pause);
  connect(range_, &Choice::chosen, this,
          [this](int i) { console_.setRange(static_cast<telemetry::Range>(i)); });
  connect(&console, &Console::rangeChanged, this, &TopStrip::refresh);
  connect(&console.session(), &Session::snapshotChanged, this, &TopStrip::refresh);
  connect(&console.session(), &Session::stateChanged, this, &TopStrip::refresh);
  refresh();
}

void TopStrip::refresh() {
  const Session& session = console_.session();
  const telemetry::GatewayInfo& gateway = session.snapshot()->gateway;
  name_->setText(strong(session.hasData() ? qs(gateway.name) : session.link().where()));
  const auto [tone, word] = freshnessOf(session);
  state_->set(tone, word);
  facts_->setText(session.hasData() ? factsOf(session) : Text());
  facts_->setToolTip(plainTip(replicaList(gateway)));
  range_->setCurrent(static_cast<int>(console_.range()));
  pause_->setText(session.isPaused() ? "Resume" : "Pause");
  pause_->setGlyph(session.isPaused() ? Icon::Play : Icon::Pause);
}

void TopStrip::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.fillRect(rect(), colors().panel);
  painter.fillRect(0, height() - 1, width(), 1, colors().line);
}

}  // namespace sluice::ui
