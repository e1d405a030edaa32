#pragma once

#include <mutex>

#include "host/host.hpp"
#include "ui/link/link.hpp"

namespace sluice::ui {

/// A gateway or a scenario that this process hosts, on threads of its own.
class LocalLink final : public Link {
  Q_OBJECT

public:
  /// Throws an Error that names the cause.
  explicit LocalLink(host::Options options);
  ~LocalLink() override;

  void send(admin::Request request, admin::Completion done) override;
  void retryNow() override { restart(options_); }
  QString where() const override { return "this process"; }

  const host::Options& options() const { return options_; }
  /// Replaces the host. If the new one cannot start, the link is Disconnected with the cause.
  void restart(host::Options options);
  void withPlayer(std::function<void(sim::Player&)> task);
  /// Lets running requests finish, then emits `drained`.
  void drain();

Q_SIGNALS:
  void drained();

private:
  void start();
  void takeFromHost(telemetry::SnapshotPtr snapshot);
  void answer(std::uint64_t call, const admin::Response& response);

  host::Options options_;
  std::map<std::uint64_t, admin::Completion> calls_;
  std::uint64_t nextCall_ = 0;
  std::mutex mutex_;
  telemetry::SnapshotPtr newest_;  ///< under `mutex_`; set while a delivery is posted
  std::unique_ptr<host::Host> host_;
};

}  // namespace sluice::ui
