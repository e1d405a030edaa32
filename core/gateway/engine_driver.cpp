#include "gateway/engine_driver.hpp"

namespace sluice::gateway {

EngineDriver::EngineDriver(net::Loop& home, Scheduler& clock, Engine& engine, Ledger& ledger)
    : home_(home),
      clock_(clock),
      engine_(engine),
      ledger_(ledger),
      alarm_(clock, [this] { advance(); }),
      policy_(engine.policy()) {
  ledger_.onAnswers = [this] { advance(); };
}

EngineDriver::~EngineDriver() {
  ledger_.onAnswers = [] {};
}

PolicyPtr EngineDriver::policy() const {
  const std::scoped_lock lock(mutex_);
  return policy_;
}

void EngineDriver::enqueue(Job job) {
  {
    const std::scoped_lock lock(mutex_);
    inbox_.push_back(std::move(job));
    if (hasMail_.exchange(true)) return;  // the home loop has been woken already
  }
  home_.post([this] { flush(); });
}

void EngineDriver::flush() {
  if (!hasMail_ || !running_.empty()) return;
  {
    const std::scoped_lock lock(mutex_);
    running_.swap(inbox_);
    hasMail_ = false;
  }
  for (const Job& job : running_) call(job);
  running_.clear();
}

void EngineDriver::advance() {
  call([](Engine& engine, Time now) { engine.advance(now); });
}

void EngineDriver::followUp() {
  alarm_.ringBy(engine_.nextDeadline());
  if (engine_.policy() == policy_) return;
  const std::scoped_lock lock(mutex_);
  policy_ = engine_.policy();
  ++epoch_;
}

}  // namespace sluice::gateway
