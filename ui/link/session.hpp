#pragma once

#include <QElapsedTimer>
#include <QPointer>
#include <QTimer>

#include "admin/calls.hpp"
#include "policy/policy.hpp"
#include "ui/link/link.hpp"

namespace sluice::sim {
class Player;
}

namespace sluice::ui {

class LocalLink;

using Failure = std::function<void(const QString& cause)>;
using Answer = std::function<void(const control::Result& result)>;

/// What the window knows of its gateway, and how it asks for more. It is the same over both links.
class Session : public QObject {
  Q_OBJECT

public:
  explicit Session(std::unique_ptr<Link> link);

  Link& link() const { return *link_; }
  /// Null for a gateway elsewhere.
  LocalLink* local() const;

  /// Never null: before the first has come it is empty, and `hasData` is false.
  const telemetry::SnapshotPtr& snapshot() const { return shown_; }
  bool hasData() const { return shown_->revision > 0; }
  bool isConnected() const { return link_->status().state == LinkStatus::State::Connected; }
  /// Nothing has come for two seconds.
  bool isStale() const { return stale_; }

  /// The policy in force. Never null; empty until `revision` is above zero.
  const PolicyPtr& policy() const { return policy_; }
  const Tree& tree() const { return tree_; }
  std::int64_t revision() const { return revision_; }

  /// Why nothing can be changed just now; empty if it can.
  QString readOnlyReason() const;
  bool canEdit() const { return readOnlyReason().isEmpty(); }

  /// A scenario's clock stops. For a live gateway only the picture does.
  bool isPaused() const { return frozen_ || shown_->gateway.paused; }
  void setPaused(bool paused);

  /// `done` or `failed` runs later on this thread, unless `context` has been destroyed by then.
  template <class T, class Done>
  void call(admin::Call<T> call, QObject* context, Done done, Failure failed = {}) {
    const auto read = [reader = call.read, done = std::move(done)](const admin::Response& reply) {
      return std::function<void()>(
          [done, value = reader(reply)]() mutable { done(std::move(value)); });
    };
    exchange(std::move(call.request), context, read, std::move(failed));
  }

  /// Signs the command as this user. By the time `done` runs, `policy` has the change. A command
  /// that got no answer is NotStored, with the cause. With `joinsLast`, one `undo` takes it back
  /// together with the edit before.
  void command(control::Command command, QObject* context, Answer done, bool joinsLast = false);

  /// Takes back this console's own latest edit, never another operator's.
  void undo(QObject* context, Answer done);
  bool canUndo() const { return canEdit() && !ownEdits_.empty(); }

  /// Whether this process plays a demo or a scenario.
  bool hasPlayer() const;
  /// `task` runs on the player's thread.
  void withPlayer(std::function<void(sim::Player&)> task) const;
  /// Plays a scenario from its start, on the same port. Load it first, to find any fault in it.
  void openScenario(const std::string& nameOrFile) const;

Q_SIGNALS:
  /// Up to ten times a second, and every two while nothing happens.
  void snapshotChanged();
  void policyChanged();
  /// Connected, stale, paused, read-only, or whether there is something to undo.
  void stateChanged();
  /// It is another run: a scenario was opened, or the gateway started again.
  void restarted();

private:
  /// Reads a reply, which may throw, and gives what is then to be done with it.
  using Reader = std::function<std::function<void()>(const admin::Response&)>;

  void exchange(admin::Request request, QObject* context, Reader read, Failure failed);
  void take(const telemetry::SnapshotPtr& snapshot);
  void show();
  void fetchPolicy(std::function<void()> then = {});
  void setStale(bool stale);
  void undoEach(std::vector<std::int64_t> revisions, QObject* context, Answer done);

  std::unique_ptr<Link> link_;
  telemetry::SnapshotPtr newest_;
  telemetry::SnapshotPtr shown_;
  QElapsedTimer sinceShown_;
  QTimer silence_;
  bool stale_ = false;
  bool frozen_ = false;

  Tree tree_;
  PolicyPtr policy_;
  std::int64_t revision_ = 0;
  bool policyIsOutdated_ = true;
  int fetchesOpen_ = 0;
  std::uint64_t fetchesSent_ = 0;
  std::uint64_t fetchTaken_ = 0;
  std::vector<std::vector<std::int64_t>> ownEdits_;  ///< the revisions of each, oldest first
};

}  // namespace sluice::ui
