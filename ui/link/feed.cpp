#include "ui/link/feed.hpp"

#include <QEvent>

namespace sluice::ui {

Feed::Feed(Session& session, QWidget* owner, std::chrono::milliseconds period)
    : QObject(owner), session_(session), owner_(*owner), period_(period) {
  owner->installEventFilter(this);
  catchUp_.setSingleShot(true);
  connect(&catchUp_, &QTimer::timeout, this, &Feed::refreshIfDue);
  connect(&session, &Session::snapshotChanged, this, &Feed::refreshIfDue);
}

void Feed::refresh() {
  close();
  catchUp_.stop();
  due_ = QDeadlineTimer();
  if (!owner_.isVisible() || !session_.hasData() || !session_.isConnected()) return;
  due_ = QDeadlineTimer(period_);
  askedAtRevision_ = session_.snapshot()->revision;
  ticket_ = std::make_unique<QObject>();
  ask_(ticket_.get());
}

void Feed::refreshIfDue() {
  if (!ticket_ && (due_.hasExpired() || askedAtRevision_ != session_.snapshot()->revision)) {
    return refresh();
  }
  // This snapshot may be the last for a while, and what it brought must still be shown.
  if (!catchUp_.isActive())
    catchUp_.start(static_cast<int>(std::max<qint64>(due_.remainingTime(), 50)));
}

bool Feed::eventFilter(QObject*, QEvent* event) {
  if (event->type() == QEvent::Show) refresh();
  return false;
}

}  // namespace sluice::ui
