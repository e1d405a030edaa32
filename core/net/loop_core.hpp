#pragma once

// The Asio side of a Loop, for this folder's sources alone.

#include <array>
#include <list>
#include <string>

#include <boost/asio/basic_waitable_timer.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

#include "net/loop.hpp"

namespace sluice::net {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

/// Named outright, since Asio's default executor is type-erased and costs on every operation.
using Executor = asio::io_context::executor_type;
using Timer = asio::basic_waitable_timer<std::chrono::steady_clock,
                                         asio::wait_traits<std::chrono::steady_clock>, Executor>;

struct Loop::Core {
  static constexpr std::size_t kBufferBytes = std::size_t{64} << 10;
  using Signals = asio::basic_signal_set<Executor>;

  void armTimer();
  void awaitSignal(Signals& set, Task task);

  asio::io_context io{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  asio::executor_work_guard<Executor> keepRunning{io.get_executor()};
  VirtualScheduler tasks{Time{}};
  Timer timer{io};
  Time timerDue = kNever;
  std::list<Signals> signals;

  // Shared by every stream on the loop.
  std::array<char, kBufferBytes> readBuffer;
  std::array<char, kBufferBytes> writeBuffer;
};

}  // namespace sluice::net
