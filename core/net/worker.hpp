#pragma once

#include <future>
#include <thread>

#include <pthread.h>

#include "net/loop.hpp"

namespace sluice::net {

/// A loop with a thread of its own. Things are set up on the loop before `start`, and taken down
/// after `stop`.
class Worker {
public:
  ~Worker() { stop(); }

  Loop& loop() { return loop_; }

  /// `name` shows in `top -H`, and has at most 15 characters.
  void start(const char* name) {
    thread_ = std::jthread([this] { loop_.run(); });
    pthread_setname_np(thread_.native_handle(), name);
  }

  /// Lets it finish what has been posted so far.
  void stop() {
    if (!thread_.joinable()) return;
    loop_.post([this] { loop_.stop(); });
    thread_.join();
  }

  /// Runs `work` on the loop's thread, or here if there is none, and waits for what it returns or
  /// throws. A thread that carries traffic never calls this.
  template <class Work>
  auto await(Work work) {
    if (!thread_.joinable()) return work();
    const auto task = std::make_shared<std::packaged_task<decltype(work())()>>(std::move(work));
    auto result = task->get_future();
    loop_.post([task] { (*task)(); });
    return result.get();
  }

private:
  Loop loop_;
  std::jthread thread_;
};

}  // namespace sluice::net
