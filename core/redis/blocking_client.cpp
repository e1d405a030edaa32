#include "redis/blocking_client.hpp"

#include <future>

#include <fmt/format.h>

namespace sluice::redis {

StoreError::StoreError(const Target& target, const Reply& reply)
    : Error(fmt::format("cannot use the store at {}: {}", target.shown, reply.text)),
      kind(reply.kind) {}

BlockingClient::BlockingClient(const Target& target)
    : target_(target), client_(worker_.loop(), target) {
  worker_.start("store");
}

BlockingClient::~BlockingClient() {
  worker_.stop();
}

Reply BlockingClient::run(const Call& call, Duration patience) {
  const auto promise = std::make_shared<std::promise<Reply>>();
  auto future = promise->get_future();
  worker_.loop().post([this, &call, patience, promise] {
    client_.run(call, realNow() + patience,
                [promise](Reply reply) { promise->set_value(std::move(reply)); });
  });
  Reply reply = future.get();
  if (!reply.ok()) throw StoreError(target_, reply);
  return reply;
}

}  // namespace sluice::redis
