#include "sim/mock_model.hpp"

#include <algorithm>
#include <cmath>

#include "base/prefetch.hpp"

namespace sluice::sim {
namespace {

/// Evicted requests have to be computed again: at twice the cache, a step takes five times as long.
constexpr double kThrashing = 4;
constexpr double kMostOverfilled = 2;

/// Keeps an alarm's instant in range when the server has all but stopped.
constexpr double kLongestSleepSeconds = 3600;

/// About what a simulated client reads of itself when it hears of tokens.
constexpr std::size_t kListenerBytes = 640;

}  // namespace

MockModel::MockModel(Scheduler& scheduler, const MockSettings& settings, std::uint64_t seed)
    : scheduler_(scheduler),
      settings_(settings),
      random_(seed, "mock"),
      alarm_(scheduler, [this] { runDue(); }),
      stepsAt_(scheduler.now()) {}

std::int64_t MockModel::drawOutput(std::optional<std::int64_t> cap) {
  const std::int64_t tokens = random_.draw(settings_.output);
  return std::min(tokens, cap.value_or(tokens));
}

MockModel::Handle MockModel::start(const MockJob& job, MockListener& listener) {
  catchUp();
  if (running() == 0) {
    steps_ = 0;
    events_.clear();
  }
  if (freeSlots_.empty()) {
    freeSlots_.push_back(static_cast<std::uint32_t>(jobs_.size()));
    jobs_.emplace_back();
  }
  const Handle handle{freeSlots_.back(), nextId_++};
  freeSlots_.pop_back();
  Running& started =
      jobs_[handle.slot] = {.id = handle.id, .listener = &listener, .end = drawEnd()};

  if (started.end == MockEnd::Error || started.end == MockEnd::Overloaded) {
    events_[0].push_back(handle);
  } else {
    started.input = job.input;
    started.stride = job.stride;
    started.output = started.end == MockEnd::Cut ? (job.output + 1) / 2 : job.output;
    kvWanted_ += started.kvTokens();
    peakKvLoad_ = std::max(peakKvLoad_, kvLoad());
    waiting_.push_back(handle);
    fillBatch();
  }
  setAlarm();
  return handle;
}

std::int64_t MockModel::cancel(Handle handle) {
  const Running* job = find(handle);
  if (!job) return 0;
  catchUp();
  const std::int64_t tokens = tokensOf(*job);
  release(handle);
  sweep();
  setAlarm();
  return tokens;
}

void MockModel::configure(const MockSettings& settings) {
  catchUp();
  settings_ = settings;
  fillBatch();
  setAlarm();
}

double MockModel::loadOf(std::int64_t kvTokens) const {
  return static_cast<double>(kvTokens) / static_cast<double>(settings_.kvTokens);
}

MockEnd MockModel::drawEnd() {
  if (random_.chance(settings_.errorRate)) return MockEnd::Error;
  if (random_.chance(settings_.overloadRate)) return MockEnd::Overloaded;
  return random_.chance(settings_.cutRate) ? MockEnd::Cut : MockEnd::Completed;
}

double MockModel::stepSeconds() const {
  const double batching = 1 + static_cast<double>(batch_) / static_cast<double>(settings_.batch);
  const double thrashing = 1 + kThrashing * std::max(0.0, loadOf(kvUsed_) - 1);
  return toSeconds(settings_.tokenTime) * batching * thrashing;
}

MockModel::Running* MockModel::find(Handle handle) {
  const bool live = handle.id != 0 && jobs_[handle.slot].id == handle.id;
  return live ? &jobs_[handle.slot] : nullptr;
}

std::int64_t MockModel::tokensOf(const Running& job) const {
  if (job.firstStep == 0) return 0;
  if (isInstant()) return job.output;
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(steps_) - job.firstStep + 1, 0,
                                  job.output);
}

void MockModel::release(Handle handle) {
  Running& job = jobs_[handle.slot];
  kvWanted_ -= job.kvTokens();
  if (job.firstStep > 0) {
    --batch_;
    kvUsed_ -= job.kvTokens();
  }
  job.id = 0;
  freeSlots_.push_back(handle.slot);
  fillBatch();
}

void MockModel::fillBatch() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    Running* job = find(waiting_.front());
    if (!job) continue;
    if (loadOf(kvUsed_) >= kMostOverfilled) return;
    ++batch_;
    kvUsed_ += job->kvTokens();
    job->firstStep = std::llround(std::ceil(steps_)) + 1 + job->input / settings_.prefillChunk;
    events_[job->firstStep].push_back(waiting_.front());
  }
}

/// A collapsed server never reaches the events of the clients that gave up on it.
void MockModel::sweep() {
  if (++cancelledSinceSweep_ < running() + 64) return;
  cancelledSinceSweep_ = 0;
  for (auto& [step, jobs] : events_) std::erase_if(jobs, [this](Handle job) { return !find(job); });
  std::erase_if(events_, [](const auto& step) { return step.second.empty(); });
}

/// Counts the steps since the last change of pace. Every such change comes after a call to this.
void MockModel::catchUp() {
  const Time now = scheduler_.now();
  if (!isInstant()) steps_ += toSeconds(now - stepsAt_) / stepSeconds();
  stepsAt_ = now;
}

void MockModel::setAlarm() {
  if (events_.empty() || reporting_) return;
  const double steps = std::max(0.0, static_cast<double>(events_.begin()->first) - steps_);
  const std::chrono::duration<double> wait(std::min(steps * stepSeconds(), kLongestSleepSeconds));
  alarm_.ringBy(stepsAt_ + std::chrono::ceil<Duration>(wait));
}

void MockModel::runDue() {
  catchUp();
  // Taken out first, so that a job which a listener starts waits for the next ring.
  due_.clear();
  while (!events_.empty() &&
         (isInstant() || static_cast<double>(events_.begin()->first) <= steps_)) {
    std::ranges::copy(events_.extract(events_.begin()).mapped(), std::back_inserter(due_));
  }
  for (const Handle handle : due_) prefetch(&jobs_[handle.slot]);
  reporting_ = true;
  for (std::size_t i = 0; i < due_.size(); ++i) {
    if (i + 1 < due_.size()) prefetch(jobs_[due_[i + 1].slot].listener, kListenerBytes);
    report(due_[i]);
  }
  reporting_ = false;
  setAlarm();
}

void MockModel::report(Handle handle) {
  const Running* found = find(handle);
  if (!found) return;
  const Running job = *found;  // a listener may move the slots
  const std::int64_t tokens = tokensOf(job);
  if (tokens < job.output) {
    const std::int64_t next = job.stride > 0 ? tokens + job.stride : job.output;
    events_[job.firstStep + std::min(next, job.output) - 1].push_back(handle);
  }
  if (tokens > 0) job.listener->onTokens(tokens);
  if (tokens < job.output || !find(handle)) return;
  release(handle);
  job.listener->onEnd(job.end, tokens);
}

}  // namespace sluice::sim
