#pragma once

#include "admin/what_if.hpp"

namespace sluice::admin {

/// The admin API, with no transport: all of it but the tokens and the event stream. It is destroyed
/// only once the loops in its services have stopped.
class Api {
public:
  explicit Api(Services services) : services_(std::move(services)), whatIf_(services_) {}

  /// From any thread. `done` is called once, on any of the loops, unless they stop first.
  void handle(Request request, Caller caller, Completion done);

private:
  void route(const Exchange& exchange);

  Services services_;
  WhatIf whatIf_;
};

}  // namespace sluice::admin
