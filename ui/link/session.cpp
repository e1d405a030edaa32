#include "ui/link/session.hpp"

#include <QSysInfo>

#include "policy/config.hpp"
#include "sim/player/player.hpp"
#include "ui/link/local_link.hpp"

namespace sluice::ui {
namespace {

constexpr std::chrono::milliseconds kStaleAfter = 2s;
constexpr std::chrono::milliseconds kQuietRefresh = 2s;

bool differsOnlyInTime(const telemetry::Snapshot& a, const telemetry::Snapshot& b) {
  const auto content = [](const telemetry::Snapshot& s) {
    return std::tie(s.gateway, s.revision, s.activity, s.total, s.limits, s.lanes, s.tenants,
                    s.upstreams, s.hints);
  };
  return content(a) == content(b);
}

std::string operatorName() {
  return (qEnvironmentVariable("USER", "console") + "@" + QSysInfo::machineHostName())
      .toStdString();
}

}  // namespace

Session::Session(std::unique_ptr<Link> link)
    : link_(std::move(link)),
      newest_(std::make_shared<telemetry::Snapshot>()),
      shown_(newest_),
      policy_(std::make_shared<Policy>()) {
  silence_.setSingleShot(true);
  silence_.setTimerType(Qt::PreciseTimer);
  connect(&silence_, &QTimer::timeout, this, [this] { setStale(true); });
  connect(link_.get(), &Link::snapshotCame, this, &Session::take);
  connect(link_.get(), &Link::statusChanged, this, &Session::stateChanged);
}

LocalLink* Session::local() const {
  return qobject_cast<LocalLink*>(link_.get());
}

QString Session::readOnlyReason() const {
  if (!isConnected()) return "Not connected to the gateway.";
  if (link_->status().role == admin::Role::Viewer) return "Read-only: this is a viewer's token.";
  if (newest_->gateway.draining) return "The gateway is shutting down.";
  if (revision_ == 0) return "The policy has not arrived yet.";
  return {};
}

void Session::take(const telemetry::SnapshotPtr& snapshot) {
  const telemetry::SnapshotPtr before = std::exchange(newest_, snapshot);
  const bool isNewRun = hasData() && before->gateway.startedAt != snapshot->gateway.startedAt;
  if (isNewRun) {
    policyIsOutdated_ = true;
    fetchTaken_ = fetchesSent_;
    ownEdits_.clear();
    Q_EMIT restarted();
  }
  if (fetchesOpen_ == 0 && (policyIsOutdated_ || snapshot->revision != revision_)) fetchPolicy();

  silence_.start(kStaleAfter);
  setStale(false);
  const bool due = !sinceShown_.isValid() || sinceShown_.hasExpired(kQuietRefresh.count());
  if (!frozen_ && (due || !differsOnlyInTime(*shown_, *snapshot))) show();
  if (isNewRun || before->gateway != snapshot->gateway) Q_EMIT stateChanged();
}

void Session::show() {
  shown_ = newest_;
  sinceShown_.start();
  Q_EMIT snapshotChanged();
}

void Session::setStale(bool stale) {
  if (std::exchange(stale_, stale) != stale) Q_EMIT stateChanged();
}

void Session::setPaused(bool paused) {
  if (hasPlayer()) return withPlayer([paused](sim::Player& player) { player.setPaused(paused); });
  frozen_ = paused && hasData();
  if (!frozen_) show();
  Q_EMIT stateChanged();
}

void Session::exchange(admin::Request request, QObject* context, Reader read, Failure failed) {
  link_->send(std::move(request), [alive = QPointer(context), read = std::move(read),
                                   failed = std::move(failed)](const admin::Response& reply) {
    if (!alive) return;
    std::function<void()> next;
    try {
      if (reply.status == Link::kNoReply) throw Error(reply.body);
      next = read(reply);
    } catch (const Error& error) {
      if (failed) failed(error.what());
      return;
    }
    next();
  });
}

void Session::fetchPolicy(std::function<void()> then) {
  const auto finish = [this, then = std::move(then)] {
    --fetchesOpen_;
    if (then) then();
  };
  const auto read = [this, finish, serial = ++fetchesSent_](const admin::Response& reply) {
    admin::PolicyAt fetched = admin::calls::policy().read(reply);
    // Replies over several connections can overtake each other.
    const bool isNews =
        serial > fetchTaken_ && (policyIsOutdated_ || fetched.revision != revision_);
    fetchTaken_ = std::max(fetchTaken_, serial);
    if (isNews) {
      policy_ = std::make_shared<Policy>(resolvePolicy(fetched.tree));
      tree_ = std::move(fetched.tree);
      revision_ = fetched.revision;
      policyIsOutdated_ = false;
    }
    return [this, finish, isNews] {
      if (isNews) {
        Q_EMIT policyChanged();
        Q_EMIT stateChanged();
      }
      finish();
    };
  };
  ++fetchesOpen_;
  exchange(admin::calls::policy().request, this, read, [finish](const QString&) { finish(); });
}

void Session::command(control::Command command, QObject* context, Answer done, bool joinsLast) {
  command.actor = operatorName();
  const bool isEdit = command.isEdit();
  const auto answer = [alive = QPointer(context),
                       done = std::move(done)](const control::Result& r) {
    if (alive && done) done(r);
  };
  const auto onResult = [this, answer, isEdit, joinsLast](const control::Result& result) {
    if (isEdit && result.status == control::Status::Done) {
      if (!joinsLast || ownEdits_.empty()) ownEdits_.emplace_back();
      ownEdits_.back().push_back(result.revision);
      Q_EMIT stateChanged();
    }
    if (result.revision == revision_) return answer(result);
    fetchPolicy([answer, result] { answer(result); });
  };
  call(admin::calls::command(command), this, onResult, [this, answer](const QString& cause) {
    answer({.status = control::Status::NotStored,
            .revision = revision_,
            .message = cause.toStdString()});
  });
}

void Session::undo(QObject* context, Answer done) {
  if (!canUndo()) return;
  std::vector<std::int64_t> revisions = std::move(ownEdits_.back());
  ownEdits_.pop_back();
  Q_EMIT stateChanged();
  undoEach(std::move(revisions), context, std::move(done));
}

void Session::undoEach(std::vector<std::int64_t> revisions, QObject* context, Answer done) {
  const control::Undo latest{revisions.back()};
  command(
      {latest}, context,
      [this, revisions, context, done = std::move(done)](const control::Result& result) mutable {
        if (result.status == control::Status::NotStored) {
          ownEdits_.push_back(revisions);
          Q_EMIT stateChanged();
        }
        revisions.pop_back();
        if (!result.ok() || revisions.empty()) return done(result);
        undoEach(std::move(revisions), context, done);
      });
}

bool Session::hasPlayer() const {
  return local() && !local()->options().isLive();
}

void Session::withPlayer(std::function<void(sim::Player&)> task) const {
  if (hasPlayer()) local()->withPlayer(std::move(task));
}

void Session::openScenario(const std::string& nameOrFile) const {
  if (!hasPlayer()) return;
  host::Options options = local()->options();
  options.scenario = nameOrFile;
  local()->restart(std::move(options));
}

}  // namespace sluice::ui
