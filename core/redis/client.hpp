#pragma once

#include <map>

#include "base/alarm.hpp"
#include "redis/connection.hpp"
#include "redis/target.hpp"

namespace sluice::redis {

struct Script {
  /// `source` must outlive it.
  explicit Script(std::string_view source);

  std::string_view text;
  std::string sha1;
};

/// A script on one key. It may run more than once, so it must be written to bear that.
struct Call {
  const Script* script = nullptr;
  std::string_view key;
  Words arguments;
};

/// Runs scripts on whichever server has their key. It follows sentinels and a cluster's redirects,
/// reconnects, and loads a script that the server lacks.
class Client {
public:
  Client(net::Loop& loop, Target target);

  /// `call`, and what it points to, last until `onReply`, which never comes inside this call.
  void run(const Call& call, Time deadline, OnReply onReply);

private:
  struct Errand;

  void attempt(const Errand& errand);
  void onAnswer(Errand errand, const Address& from, Reply reply);
  void askSentinels(std::size_t triesLeft, Time deadline, const OnReply& then);
  void watchLayout();
  void learnNode(const Address& node);
  Connection& connectionTo(const Address& address, bool isSentinel = false);

  net::Loop& loop_;
  Target target_;
  std::map<std::string, Connection> connections_;
  std::optional<Address> home_;  ///< where the keys were last known to be
  std::size_t nextNode_ = 0;     ///< in `target_.nodes`, to turn to
  Alarm watch_;
};

}  // namespace sluice::redis
