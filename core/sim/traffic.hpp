#pragma once

#include "sim/clients.hpp"
#include "sim/tally.hpp"

namespace sluice::sim {

struct RunOptions {
  std::uint64_t seed = kDefaultSeed;
  Time origin{};  ///< the scenario's time zero
  /// Arrivals before this are drawn but not sent, so that those after it are the same as ever.
  Time joinAt{};
  bool interactive = false;  ///< whether the setters below may be called
};

/// A value from the latest request that had one.
struct Latest {
  Time at = Time::min();
  std::optional<double> value;
};

struct Gauges {
  std::int64_t waiting = 0;
  std::int64_t inFlight = 0;
  Latest reserved;
  Latest refunded;
  Latest retryAfter;  ///< in seconds
};

/// Sends one source's requests and counts what comes of them. No outcome bears on its draws, so one
/// seed gives the same arrivals under any policy.
class Traffic final : private CallWatcher {
public:
  Traffic(const Source& source, Scheduler& clock, Clients& clients, const RunOptions& options);

  const Source& source() const { return source_; }
  const Gauges& gauges() const { return gauges_; }

  /// What has happened since the last call.
  Tally takeTally();

  double rate() const;
  std::int64_t workers() const { return workersWanted_; }

  // These take effect at the source's next look at the time, which is the same in every variant.
  void holdRate(double rate) { heldRate_ = rate; }
  void holdWorkers(std::int64_t workers) { workersWanted_ = workers; }
  void surge(double extraRate, Time until);

  /// Sends no more but retries.
  void stop() { stopped_ = true; }

private:
  void tick();
  Time sendRandom(Time now);
  Time sendScripted(Time now);
  Time hireWorkers(Time now);
  void draw(const Scripted& given);
  void send(Time now);
  void work(Duration delay);
  void changeInFlight(std::int64_t change);

  void onSent(const Attempt& attempt) override;
  void onDecision(const Attempt& attempt, const Decision& decision) override;
  void onFirstToken(const Attempt& attempt) override;
  void onTokens(std::int64_t) override {}
  void onEnd(const Attempt& attempt) override;

  const Source& source_;
  Scheduler& clock_;
  Clients& clients_;
  RunOptions options_;
  Random random_;
  Alarm alarm_;
  Call call_;
  bool stopped_ = false;

  double rate_ = 0;  ///< since `ratedAt_`
  Time ratedAt_;
  double untilNext_;  ///< the expected arrivals still to pass before the next one comes
  std::optional<double> heldRate_;
  double surgeRate_ = 0;
  Time surgeUntil_{};
  std::size_t nextScripted_ = 0;
  std::int64_t workersWanted_;
  std::int64_t working_ = 0;

  Gauges gauges_;
  Time inFlightSince_;
  Tally tally_;
};

}  // namespace sluice::sim
