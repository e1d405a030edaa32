#include "base/scheduler.hpp"

#include <algorithm>

namespace sluice {

bool VirtualScheduler::later(const Entry& a, const Entry& b) {
  return a.when != b.when ? a.when > b.when : a.order > b.order;
}

void VirtualScheduler::at(Time when, Task task) {
  heap_.push_back({std::max(when, now_), nextOrder_++, std::move(task)});
  std::push_heap(heap_.begin(), heap_.end(), later);
}

void VirtualScheduler::runUntil(Time end) {
  while (!heap_.empty() && heap_.front().when <= end) {
    std::pop_heap(heap_.begin(), heap_.end(), later);
    const Entry due = std::move(heap_.back());
    heap_.pop_back();
    now_ = due.when;
    due.task();
  }
  now_ = std::max(now_, end);
}

}  // namespace sluice
