#pragma once

#include <atomic>
#include <list>

#include "net/listener.hpp"
#include "net/stream.hpp"
#include "support/loop_thread.hpp"

namespace sluice::test {

/// A network between its own loopback port and another, which a test can make fail.
class Relay {
public:
  explicit Relay(std::uint16_t to);
  ~Relay();

  std::string url() const;

  /// While it is cut, bytes vanish both ways, and a connection that has lost any stays dead.
  void setCut(bool cut) { isCut_ = cut; }

  /// The next `count` replies to the ledger's script are dropped with their connections.
  void loseReplies(int count) { repliesToLose_ = count; }
  int repliesToLose() const { return repliesToLose_; }

private:
  class Side;
  struct Link;

  std::uint16_t to_;
  std::atomic<bool> isCut_ = false;
  std::atomic<int> repliesToLose_ = 0;
  net::Loop loop_;
  std::list<Link> links_;
  net::Listener listener_;
  LoopThread thread_;
};

}  // namespace sluice::test
