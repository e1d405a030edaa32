#pragma once

#include "admission/habits.hpp"

namespace sluice {

/// Finds how many requests a server should run at once: the knee, past which more of them no longer
/// bring more tokens a second.
///
/// It has a home value, and tries a step away from it. If that pays, it is the new home; if not, it
/// goes back and rests, the longer the more the try cost. There is no latency to stay under, since
/// a healthy server slows as its batch grows, and no remembered best, which would go stale when the
/// server or the traffic changes.
class AdaptiveLimit {
public:
  AdaptiveLimit(std::int64_t ceiling, Time now);

  std::int64_t value() const { return std::min(value_, ceiling_); }
  void setCeiling(std::int64_t ceiling) { ceiling_ = ceiling; }

  /// `check` is the request's check against this limit.
  void onSettled(const Decision& decision, const Check& check, const Settlement& settlement);

private:
  /// Sums over the requests that both began and ended under one value.
  struct Trial {
    std::int64_t value = 0;
    Time since{};
    int ended = 0;
    int overloaded = 0;
    int pressed = 0;  ///< those that waited, or took the last slot
    int timed = 0;
    // Of input tokens (i), output tokens (o) and seconds (s), and of their products.
    double i = 0, o = 0, s = 0, ii = 0, io = 0, oo = 0, is = 0, os = 0, ss = 0;

    void time(double input, double output, double seconds);

    /// Output tokens a second, with an input token worth `inputWeight` of one.
    double throughput(double inputWeight) const;

    /// The standard error of that, as a fraction of it.
    double noise(double inputWeight) const;

    /// The time that an input token takes over that of an output token, if the sizes vary enough.
    std::optional<double> fitInputWeight() const;
  };

  double inputWeight() const;
  double gain() const;    ///< in throughput, over the last trial at home
  double growth() const;  ///< of the value, over home
  bool hasCollapsed() const;

  void conclude(Time now);
  void judgeStep(Time now);
  void takeStep(Time now);
  void backOff(std::int64_t running, Time now);
  void startTrial(std::int64_t value, Time now);

  std::int64_t ceiling_;
  std::int64_t value_;
  Trial trial_;
  std::optional<Trial> home_;
  RecentMean<8> inputWeight_;
  bool goingUp_ = true;
  double step_;      ///< as a fraction of the smaller value
  int streak_ = 0;   ///< steps in a row that paid
  double lost_ = 0;  ///< by the steps since the last rest, in trials' worth of throughput
  int rest_ = 0;     ///< trials to spend at home before the next step
};

}  // namespace sluice
