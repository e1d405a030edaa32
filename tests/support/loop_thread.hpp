#pragma once

#include <future>
#include <thread>

#include "net/loop.hpp"

namespace sluice::test {

/// Runs a loop on a thread of its own for as long as it exists. Declare it after whatever lives on
/// the loop, so that it stops first.
class LoopThread {
public:
  explicit LoopThread(net::Loop& loop) : loop_(loop), thread_([&loop] { loop.run(); }) {}
  ~LoopThread() { loop_.stop(); }

  /// Does `work` on the loop, and waits for its result.
  template <class Work>
  auto run(Work work) {
    const auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
    auto result = task->get_future();
    loop_.post([task] { (*task)(); });
    return result.get();
  }

private:
  net::Loop& loop_;
  std::jthread thread_;
};

}  // namespace sluice::test
