#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/time.hpp"

namespace sluice {

/// A clock that runs tasks, on real or on virtual time. It belongs to one thread.
class Scheduler {
public:
  using Task = std::function<void()>;

  virtual ~Scheduler() = default;
  virtual Time now() const = 0;

  /// Runs `task` once, at `when` or as soon after as it can, and never inside this call.
  virtual void at(Time when, Task task) = 0;

  void after(Duration delay, Task task) { at(now() + delay, std::move(task)); }
};

/// Time that passes only when told to. Tasks due at one instant run in the order they were set.
class VirtualScheduler final : public Scheduler {
public:
  explicit VirtualScheduler(Time start) : now_(start) {}

  Time now() const override { return now_; }
  void at(Time when, Task task) override;

  /// When the next task is due, or kNever.
  Time nextDue() const { return heap_.empty() ? kNever : heap_.front().when; }

  void runUntil(Time end);
  void runFor(Duration length) { runUntil(now_ + length); }

private:
  struct Entry {
    Time when;
    std::uint64_t order;
    Task task;
  };
  static bool later(const Entry& a, const Entry& b);

  Time now_;
  std::uint64_t nextOrder_ = 0;
  std::vector<Entry> heap_;
};

}  // namespace sluice
