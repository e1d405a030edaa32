#pragma once

#include "base/error.hpp"
#include "net/worker.hpp"
#include "redis/client.hpp"

namespace sluice::redis {

/// The store did not do what was asked.
class StoreError : public Error {
public:
  StoreError(const Target& target, const Reply& reply);

  Reply::Kind kind;
};

/// A Client on a thread of its own, for callers that carry no traffic. Any thread may use it.
class BlockingClient {
public:
  explicit BlockingClient(const Target& target);
  ~BlockingClient();

  const Target& target() const { return target_; }

  /// Throws a StoreError unless the reply is a value.
  Reply run(const Call& call, Duration patience);

private:
  Target target_;
  net::Worker worker_;
  Client client_;
};

}  // namespace sluice::redis
