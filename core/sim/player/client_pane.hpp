#pragma once

#include "sim/clients.hpp"
#include "sim/player/player_view.hpp"

namespace sluice::sim {

/// One end user's chat window. Its requests meet the Engine like any other, and it retries once.
class ClientPane final : private CallWatcher {
public:
  ClientPane(const ClientScript& script, const Source& source, Scheduler& clock, Clients& clients,
             Time start);

  /// From now on it asks only when told to.
  void ask(std::string question);

  ClientView view() const;

private:
  void send(std::string question);

  void onSent(const Attempt& attempt) override;
  void onDecision(const Attempt& attempt, const Decision& decision) override;
  void onFirstToken(const Attempt& attempt) override;
  void onTokens(std::int64_t tokens) override;
  void onEnd(const Attempt& attempt) override;

  const ClientScript& script_;
  Scheduler& clock_;
  Clients& clients_;
  Alarm alarm_;
  bool automatic_ = true;
  Call call_;
  Clients::Handle handle_;
  ClientView view_;
  Time since_{};
};

}  // namespace sluice::sim
