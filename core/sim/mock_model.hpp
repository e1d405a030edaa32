#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "base/alarm.hpp"
#include "sim/random.hpp"

namespace sluice::sim {

/// The `[mock]` table.
struct MockSettings {
  Duration tokenTime = 20ms;          ///< of a stream that runs alone; zero answers at once
  std::int64_t prefillChunk = 256;    ///< prompt tokens read in the time of one output token
  std::int64_t batch = 1500;          ///< the running requests that double the time per token
  std::int64_t kvTokens = 2'400'000;  ///< prompts and replies that fit in the KV cache
  /// The replies to requests that come over HTTP, before their cap. Traffic sources have their own.
  Lengths output{.min = 100, .max = 1000, .median = 250, .sigma = 0.55};
  double errorRate = 0;     ///< the share answered with 500
  double overloadRate = 0;  ///< the share answered with 429 and `retryAfter`
  Duration retryAfter = 2s;
  double cutRate = 0;  ///< the share whose connection breaks half way through the reply

  /// No delay, and replies of `tokens` unless their cap is lower.
  static MockSettings instant(std::int64_t tokens = 20) {
    return {.tokenTime = {}, .output = Lengths::exactly(tokens)};
  }
};

struct MockJob {
  std::int64_t input = 0;
  std::int64_t output = 0;  ///< none for an embedding
  /// How many tokens apart `onTokens` is called: 1 for a stream, 0 for the first and last only.
  std::int64_t stride = 0;
};

/// `Error` and `Overloaded` come before any token, and `Cut` after some.
enum class MockEnd : std::uint8_t { Completed, Error, Overloaded, Cut };

/// Its calls never come from inside `start`, and may start and cancel jobs, its own included.
class MockListener {
public:
  /// `tokens` in all so far, at least one more than last time; several when the clock was late.
  virtual void onTokens(std::int64_t tokens) = 0;

  /// The last call, after `onTokens` has told of all `tokens`.
  virtual void onEnd(MockEnd end, std::int64_t tokens) = 0;

protected:
  ~MockListener() = default;
};

/// A GPU server with continuous batching. It works in steps, and in each one every running request
/// reads a chunk of its prompt or gains a token. A step takes longer as the batch grows, and far
/// longer once the KV cache is overfilled; past twice the cache, new requests wait their turn.
/// Since all share the one count of steps, a change of pace moves no event.
class MockModel {
public:
  /// Names a started job. Once that job is over, the model ignores its handle.
  struct Handle {
    std::uint32_t slot = 0;
    std::uint64_t id = 0;
  };

  MockModel(Scheduler& scheduler, const MockSettings& settings, std::uint64_t seed = kDefaultSeed);

  /// A length for a reply, from the settings.
  std::int64_t drawOutput(std::optional<std::int64_t> cap);

  Handle start(const MockJob& job, MockListener& listener);

  /// Frees the job's share of the server, with no further call. Returns the tokens it had made.
  std::int64_t cancel(Handle handle);

  /// Running jobs go on at the new pace.
  void configure(const MockSettings& settings);
  const MockSettings& settings() const { return settings_; }

  /// Jobs that are not over, in the batch or waiting for it.
  std::int64_t running() const { return std::ssize(jobs_) - std::ssize(freeSlots_); }
  /// What they need of the KV cache: over 1 when it is overfilled.
  double kvLoad() const { return loadOf(kvWanted_); }
  double peakKvLoad() const { return peakKvLoad_; }

private:
  struct Running {
    std::uint64_t id = 0;  ///< 0 in a free slot
    MockListener* listener = nullptr;
    MockEnd end = MockEnd::Completed;
    std::int64_t input = 0;
    std::int64_t stride = 0;
    std::int64_t output = 0;
    std::int64_t firstStep = 0;  ///< the step that gives its first token; 0 until it runs

    std::int64_t kvTokens() const { return input + output; }
  };

  bool isInstant() const { return settings_.tokenTime == Duration::zero(); }
  MockEnd drawEnd();
  double loadOf(std::int64_t kvTokens) const;
  double stepSeconds() const;
  Running* find(Handle handle);
  std::int64_t tokensOf(const Running& job) const;
  void release(Handle handle);
  void fillBatch();
  void sweep();
  void catchUp();
  void setAlarm();
  void runDue();
  void report(Handle handle);

  Scheduler& scheduler_;
  MockSettings settings_;
  Random random_;
  Alarm alarm_;
  double steps_ = 0;  ///< done by `stepsAt_`
  Time stepsAt_;
  std::int64_t batch_ = 0;
  std::int64_t kvUsed_ = 0;  ///< by the batch
  std::int64_t kvWanted_ = 0;
  double peakKvLoad_ = 0;
  std::uint64_t nextId_ = 1;
  std::vector<Running> jobs_;
  std::vector<std::uint32_t> freeSlots_;
  std::deque<Handle> waiting_;
  /// By step, the next event of each job, and those of cancelled jobs until they are swept.
  std::map<std::int64_t, std::vector<Handle>> events_;
  std::int64_t cancelledSinceSweep_ = 0;
  std::vector<Handle> due_;
  bool reporting_ = false;  ///< while set, a running job's event may be in `due_` instead
};

}  // namespace sluice::sim
