#pragma once

#include "admin/monitor.hpp"
#include "net/http_server.hpp"

namespace sluice::admin {

/// Sends snapshots to consoles as server-sent events. Each is whole, so a console that is behind is
/// passed over until it has caught up, and costs nothing meanwhile. It lives on `loop`.
class EventStreams {
public:
  static constexpr std::size_t kMost = 100;

  EventStreams(net::Loop& loop, Monitor& monitor) : loop_(loop), monitor_(monitor) {}

  /// False if there are too many.
  bool add(const net::Responder& responder, std::string_view headers);

private:
  void send(const telemetry::Snapshot& snapshot);

  net::Loop& loop_;
  Monitor& monitor_;
  std::vector<net::Responder> streams_;
  std::atomic<std::uint64_t> latest_ = 0;  ///< counts the snapshots that were posted here
};

}  // namespace sluice::admin
