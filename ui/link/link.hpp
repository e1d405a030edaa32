#pragma once

#include <QDeadlineTimer>
#include <QObject>

#include "admin/message.hpp"
#include "telemetry/snapshot.hpp"

namespace sluice::ui {

struct LinkStatus {
  /// Denied is final: the gateway turned the token down, and trying again would not help.
  enum class State { Connecting, Connected, Disconnected, Denied };

  State state = State::Connecting;
  admin::Role role = admin::Role::Admin;
  QString cause;
  QDeadlineTimer retry;  ///< while Disconnected
};

/// The way to one gateway, in this process or elsewhere. It is used, and answers, on the GUI
/// thread.
class Link : public QObject {
  Q_OBJECT

public:
  /// The status of a reply that never came; its body is then the cause.
  static constexpr int kNoReply = 0;

  /// `done` runs once, never inside this call, unless the link is destroyed first.
  virtual void send(admin::Request request, admin::Completion done) = 0;
  virtual void retryNow() = 0;
  /// Where the gateway is, for a person to read.
  virtual QString where() const = 0;

  const LinkStatus& status() const { return status_; }

Q_SIGNALS:
  /// Only the newest, if several came while the window was busy.
  void snapshotCame(const sluice::telemetry::SnapshotPtr& snapshot);
  void statusChanged();

protected:
  void setStatus(LinkStatus status) {
    status_ = std::move(status);
    Q_EMIT statusChanged();
  }

private:
  LinkStatus status_;
};

}  // namespace sluice::ui
