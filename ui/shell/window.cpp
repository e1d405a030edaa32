#include "ui/shell/window.hpp"

#include <QApplication>
#include <QCloseEvent>
#include <QPainter>
#include <QSettings>
#include <QStackedLayout>

#include "ui/link/local_link.hpp"
#include "ui/models/words.hpp"
#include "ui/shell/banners.hpp"
#include "ui/shell/draft_bar.hpp"
#include "ui/shell/help.hpp"
#include "ui/shell/navigation.hpp"
#include "ui/shell/palette.hpp"
#include "ui/shell/side_column.hpp"
#include "ui/shell/toast.hpp"
#include "ui/shell/top_strip.hpp"
#include "ui/widgets/dialog.hpp"
#include "ui/widgets/field.hpp"
#include "ui/widgets/layout.hpp"

namespace sluice::ui {
namespace {

/// In a narrower window the navigation shrinks to icons.
constexpr int kRoomyWidth = 1400;

/// Dims figures that are no longer current. What is under it can still be used.
class Veil : public QWidget {
public:
  explicit Veil(QWidget* over) : QWidget(over) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    over->installEventFilter(this);
    hide();
  }

protected:
  bool eventFilter(QObject*, QEvent* event) override {
    if (event->type() == QEvent::Resize) resize(parentWidget()->size());
    return false;
  }

  void paintEvent(QPaintEvent*) override {
    QPainter painter(this);
    painter.setOpacity(0.5);
    painter.fillRect(rect(), colors().window);
  }
};

}  // namespace

Window::Window(std::unique_ptr<Link> link)
    : console_(std::move(link)),
      pages_(pageRegistry().size()),
      actions_(new Actions(console_, this)),
      strip_(new TopStrip(console_, *actions_)),
      navigation_(new Navigation(*actions_)),
      side_(new SideColumn(console_, *actions_)),
      stack_(new QStackedLayout),
      pageArea_(boxed(stack_)),
      pageFoot_(new DraftBar(console_, *actions_)),
      veils_{new Veil(pageArea_), new Veil(side_)} {
  // The window's size is the operator's, whatever a page would like.
  pageArea_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  auto* middle = new QWidget;
  auto* banners = new Banners(console_, *actions_, middle);
  middle->setLayout(padded(column({banners, {pageArea_, 1}, pageFoot_}, kCardGap), kPageMargin));
  toast_ = new Toast(console_, middle);
  setLayout(column({strip_, {row({navigation_, {middle, 1}, side_}, 0), 1}}, 0));
  layout()->setSizeConstraint(QLayout::SetNoConstraint);
  setMinimumSize(1120, 640);
  resize(1440, 900);
  setWindowTitle("Sluice");
  setFocusPolicy(Qt::ClickFocus);
  connectParts();
  go({pageRegistry().front().name()});
  setFocus();
}

// The parts refer to `console_`, which would otherwise be destroyed before them.
Window::~Window() {
  console_.session().disconnect(this);
  console_.draft().disconnect(this);
  console_.disconnect(this);
  hide();
  while (auto* part = findChild<QWidget*>(QString(), Qt::FindDirectChildrenOnly)) delete part;
}

void Window::connectParts() {
  const Session* session = &console_.session();
  connect(session, &Session::snapshotChanged, this, &Window::refreshPage);
  connect(session, &Session::snapshotChanged, this, &Window::callAttention);
  connect(session, &Session::stateChanged, this, &Window::refreshPage);
  connect(&console_.draft(), &Draft::changed, this, &Window::refreshPage);
  connect(&console_, &Console::wentTo, this, &Window::go);
  connect(&console_, &Console::tuneAsked, this, &Window::tune);
  connect(&console_, &Console::presentingChanged, this, &Window::present);

  auto* commands = new CommandPalette(console_, *actions_, this);
  connect(actions_->palette, &QAction::triggered, commands, &CommandPalette::open);
  connect(actions_->filter, &QAction::triggered, this, &Window::focusFilter);
  connect(actions_->help, &QAction::triggered, this, [this] { showHelp(this, *actions_); });
  connect(actions_->open, &QAction::triggered, this, &Window::anotherGatewayAsked);
}

void Window::go(const Place& place) {
  const std::span<const PageEntry> registry = pageRegistry();
  const auto entry = std::ranges::find(registry, place.page, &PageEntry::name);
  if (entry != registry.end()) current_ = static_cast<std::size_t>(entry - registry.begin());
  OpenedPage& opened = pages_[current_];
  if (!opened.page) {
    opened.page = registry[current_].make(console_);
    opened.pane = opened.page->sidePane();
    stack_->addWidget(opened.page);
  }
  tuning_ = false;
  setFocus();
  stack_->setCurrentWidget(opened.page);
  side_->showPane(opened.pane);
  navigation_->setCurrent(current_);
  refreshPage();
  opened.page->reveal(place);
}

void Window::tune(const QString& limit) {
  tuning_ = true;
  arrange();
  side_->tune(limit);
}

void Window::refreshPage() {
  arrange();
  if (console_.session().hasData()) page().refresh(console_.session().snapshot());
}

void Window::arrange() {
  const Session& session = console_.session();
  const bool hasSide = tuning_ || page().hasSidePane();
  strip_->setVisible(!console_.isPresenting());
  navigation_->setVisible(!console_.isPresenting());
  navigation_->setNarrow(width() < kRoomyWidth);
  side_->setVisible(hasSide);
  pageFoot_->setVisible(!hasSide && !console_.draft().isEmpty() && !console_.draft().actsAtOnce());
  for (QWidget* veil : veils_) {
    veil->setVisible(session.isStale() || !session.isConnected());
    if (!veil->isHidden()) veil->raise();
  }
}

void Window::present() {
  const bool presenting = console_.isPresenting();
  Theme::instance().setLargeType(presenting);
  setWindowState(windowState().setFlag(Qt::WindowFullScreen, presenting));
  arrange();
}

void Window::callAttention() {
  const telemetry::Snapshot& snapshot = *console_.session().snapshot();
  const auto throttled = std::ranges::count(snapshot.tenants, telemetry::TenantState::Throttled,
                                            &telemetry::TenantRow::state);
  const QString count = throttled > 0 ? QString("(%1 throttled) ").arg(throttled) : "";
  setWindowTitle(count + oneLine(qs(snapshot.gateway.name)) + " – Sluice");
  if (snapshot.gateway.simulated) return;
  if (const std::optional<Text> news = attention_.newsIn(snapshot)) {
    QApplication::alert(this);
    // What the operator has just been told, and its Undo, matter more than this.
    if (toast_->isHidden()) console_.notify(Tone::Wait, *news);
  }
}

void Window::focusFilter() {
  if (auto* field = page().findChild<SearchField*>()) {
    field->setFocus();
    field->selectAll();
  }
}

void Window::restoreLayout(const QSettings& settings) {
  restoreGeometry(settings.value("window/geometry").toByteArray());
  setWindowState(windowState().setFlag(Qt::WindowFullScreen, false));
  const std::string range = settings.value("window/range").toString().toStdString();
  console_.setRange(fromName<telemetry::Range>(range).value_or(console_.range()));
  go({settings.value("window/page").toString()});
}

void Window::saveLayout(QSettings& settings) const {
  settings.setValue("window/geometry", saveGeometry());
  settings.setValue("window/range", qs(nameOf(console_.range())));
  settings.setValue("window/page", pageName());
}

bool Window::event(QEvent* event) {
  if (event->type() == QEvent::ThemeChange) Theme::instance().followSystem();
  if (event->type() == QEvent::Resize) arrange();
  if (event->type() == QEvent::KeyPress &&
      static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape) {
    console_.setPresenting(false);
  }
  return QWidget::event(event);
}

bool Window::hostsLiveTraffic() {
  const Session& session = console_.session();
  return session.local() && !session.hasPlayer() && session.isConnected();
}

void Window::drainAndClose() {
  const auto finish = [this] {
    mayClose_ = true;
    close();
  };
  if (!hostsLiveTraffic() || std::exchange(draining_, true)) return finish();
  console_.session().setPaused(false);
  connect(console_.session().local(), &LocalLink::drained, this, finish);
  console_.session().local()->drain();
}

void Window::closeEvent(QCloseEvent* event) {
  const bool losesDraft = !console_.draft().isEmpty() && !console_.session().hasPlayer();
  if (mayClose_ || (!hostsLiveTraffic() && !losesDraft)) {
    console_.setPresenting(false);
    return Q_EMIT closing();
  }
  event->ignore();
  const auto proceed = [this] { drainAndClose(); };
  const QString draft = losesDraft ? "The edits that you have not applied will be lost." : "";
  const telemetry::Snapshot& snapshot = *console_.session().snapshot();
  const QString running = countText(snapshot.activity.inFlight, "running request");
  if (draining_) {
    confirm(this, "Stop at once?", "This cuts off " + running + ".", "Stop now", proceed);
  } else if (hostsLiveTraffic()) {
    confirm(this, "Stop the gateway?",
            "This window is the gateway on " + strong(qs(snapshot.gateway.address)) +
                ". It will refuse new requests, let " + running + " finish, and close. " + draft,
            "Drain and close", proceed);
  } else {
    confirm(this, "Close the window?", draft, "Discard and close", proceed);
  }
}

}  // namespace sluice::ui
