#pragma once

#include "redis/redis_ledger.hpp"
#include "redis/support/server.hpp"
#include "support/catch.hpp"

namespace sluice::test {

inline constexpr Time kMidday(1'800'000'000s);

/// One server for all the tests that leave it in working order.
inline RedisServer& commonRedis() {
  static RedisServer server;
  return server;
}

/// Of a deployment that no other test has.
inline redis::Target freshTarget() {
  static int count = 0;
  return redis::targetOf({.url = commonRedis().url(), .deployment = std::to_string(++count)});
}

/// Runs `loop` until `condition` holds.
[[nodiscard]] inline bool runUntil(net::Loop& loop, const std::function<bool()>& condition) {
  for (const Time end = loop.now() + kPatience; !condition();) {
    if (loop.now() > end) return false;
    loop.after(50us, [&] { loop.stop(); });
    loop.run();
  }
  return true;
}

/// Either ledger, on the test's clock.
class LedgerRig {
public:
  enum class Kind : std::uint8_t { Memory, Redis };

  explicit LedgerRig(Kind kind, std::size_t maxSubjects = 1000) : memory_(maxSubjects) {
    if (kind == Kind::Memory) return;
    redis_.emplace(loop_, freshTarget(),
                   redis::LedgerOptions{
                       .timeout = kPatience, .maxSubjects = maxSubjects, .onCallersClock = true});
  }

  Ledger& operator*() { return redis_ ? static_cast<Ledger&>(*redis_) : memory_; }
  Ledger* operator->() { return &**this; }

  /// Until all that has been asked has taken effect.
  void catchUp() {
    if (!redis_) return;
    const bool isDone = runUntil(loop_, [&] { return redis_->isCaughtUp() || redis_->outage(); });
    if (redis_->outage()) FAIL(redis_->outage()->cause);
    if (!isDone) FAIL("the store did not answer");
  }

private:
  net::Loop loop_;
  MemoryLedger memory_;
  std::optional<redis::RedisLedger> redis_;
};

}  // namespace sluice::test
