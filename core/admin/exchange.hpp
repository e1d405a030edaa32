#pragma once

#include <memory>

#include "admin/bodies.hpp"
#include "admin/calls.hpp"
#include "admin/monitor.hpp"
#include "admin/target.hpp"
#include "json/described.hpp"

namespace sluice::control {
class Control;
}

namespace sluice::admin {

struct Caller {
  Role role = Role::Admin;
  std::string address;  ///< empty for the window that hosts the gateway
};

/// What the API works with. Each thing is used only on its own loop.
struct Services {
  Monitor& monitor;  ///< on its driver's home loop
  net::Loop& controlLoop;
  control::Control& control;
  /// On the control loop. Throws an Error.
  std::function<std::vector<telemetry::UsageRow>(const UsageQuery&)> usage;
  net::Loop& replyLoop;  ///< for the work of reading requests and writing replies
};

/// One call, on its way from loop to loop. Copies share it.
class Exchange {
public:
  Exchange(Request request, Caller caller, Completion done);

  const Request& request() const { return shared_->request; }
  const Caller& caller() const { return shared_->caller; }

  void answer(Response response) const { shared_->done(std::move(response)); }

  template <class T>
  void answerJson(const T& body) const {
    answer({.body = toJson(body)});
  }

  /// Runs `step` on `loop`. An Error that it throws is answered with `errorStatus`.
  void then(net::Loop& loop, int errorStatus, std::function<void()> step) const;

private:
  struct Shared {
    Request request;
    Caller caller;
    Completion done;
  };
  std::shared_ptr<const Shared> shared_;
};

inline constexpr int kBadRequest = 400;
inline constexpr int kNotFound = 404;
inline constexpr int kUnavailable = 503;

}  // namespace sluice::admin
