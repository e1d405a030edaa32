#pragma once

#include <list>

#include "base/traffic.hpp"
#include "net/http_server.hpp"
#include "sim/mock_model.hpp"

namespace sluice::gateway {

/// An inference server with no model behind it: `MockModel` sets the pace, and this puts it on the
/// wire in every dialect.
class MockServer {
public:
  /// `model` runs its tasks on `loop`. Throws an Error if it cannot listen.
  MockServer(net::Loop& loop, sim::MockModel& model, const Address& address);
  ~MockServer();

  const Address& address() const { return address_; }

private:
  class Job;

  void serve(const net::HttpRequest& request, const net::Responder& responder);
  void generate(Endpoint endpoint, std::string_view body, const net::Responder& responder);

  sim::MockModel& model_;
  std::list<Job> jobs_;
  std::uint64_t nextId_ = 1;
  net::HttpServer server_;
  Address address_;
};

}  // namespace sluice::gateway
