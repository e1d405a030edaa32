#include "ui/link/local_link.hpp"

#include "base/error.hpp"

namespace sluice::ui {

LocalLink::LocalLink(host::Options options) : options_(std::move(options)) {
  options_.inConsole = true;
  start();
}

LocalLink::~LocalLink() = default;

void LocalLink::start() {
  host_ = std::make_unique<host::Host>(options_);
  host_->watch([this](telemetry::SnapshotPtr snapshot) { takeFromHost(std::move(snapshot)); });
  setStatus({.state = LinkStatus::State::Connected});
}

void LocalLink::restart(host::Options options) {
  // Clients keep their address, also where the system chose the port.
  if (host_ && options.listen == options_.listen && !host_->info().address.empty()) {
    options.listen = host_->info().address;
  }
  options_ = std::move(options);
  host_.reset();
  newest_.reset();
  const admin::Response lost{.status = kNoReply, .body = "The gateway was restarted."};
  for (const auto& [call, done] : calls_) answer(call, lost);
  try {
    start();
  } catch (const Error& error) {
    setStatus({.state = LinkStatus::State::Disconnected,
               .cause = error.what(),
               .retry = QDeadlineTimer(QDeadlineTimer::Forever)});
  }
}

void LocalLink::takeFromHost(telemetry::SnapshotPtr snapshot) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(newest_, std::move(snapshot))) return;
  const auto deliver = [this] {
    std::unique_lock taking(mutex_);
    const telemetry::SnapshotPtr newest = std::exchange(newest_, nullptr);
    taking.unlock();
    if (newest) Q_EMIT snapshotCame(newest);
  };
  QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
}

void LocalLink::send(admin::Request request, admin::Completion done) {
  // `done` stays on this thread: what it has captured belongs here.
  const std::uint64_t call = nextCall_++;
  calls_.emplace(call, std::move(done));
  if (!host_) return answer(call, {.status = kNoReply, .body = status().cause.toStdString()});
  host_->call(std::move(request), [this, call](const admin::Response& r) { answer(call, r); });
}

void LocalLink::answer(std::uint64_t call, const admin::Response& response) {
  const auto deliver = [this, call, response] {
    if (auto waiting = calls_.extract(call)) waiting.mapped()(response);
  };
  QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
}

void LocalLink::withPlayer(std::function<void(sim::Player&)> task) {
  if (host_) host_->withPlayer(std::move(task));
}

void LocalLink::drain() {
  const auto done = [this] {
    QMetaObject::invokeMethod(this, &LocalLink::drained, Qt::QueuedConnection);
  };
  host_ ? host_->drain(done) : done();
}

}  // namespace sluice::ui
