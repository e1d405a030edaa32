#pragma once

#include "admin/exchange.hpp"
#include "net/worker.hpp"

namespace sluice::admin {

/// Previews and suggestions, each kind on a thread of its own. A caller's newer question cancels
/// its older one. It is called on the reply loop.
class WhatIf {
public:
  explicit WhatIf(const Services& services) : services_(services) {}

  void preview(const Target& target, const Exchange& exchange);
  void suggest(const Target& target, const Exchange& exchange);

private:
  class Desk {
  public:
    Desk() { worker_.start("what-if"); }
    ~Desk();

    /// Cancels what this caller asked before.
    std::stop_token admit(const Caller& caller);
    net::Loop& loop() { return worker_.loop(); }

  private:
    std::map<std::string, std::stop_source> asking_;
    net::Worker worker_;
  };

  struct Question;
  /// Gives nothing once it has been told to stop.
  using Solver = std::function<std::optional<Response>(const Question&)>;

  void ask(Desk& desk, const Target& target, const Exchange& exchange, control::Command draft,
           Solver solve);

  const Services& services_;
  Desk previews_;
  Desk suggestions_;
};

}  // namespace sluice::admin
