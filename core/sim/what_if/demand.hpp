#pragma once

#include "telemetry/arrivals.hpp"

namespace sluice::sim {

/// What a request takes of its upstream once it is admitted.
struct Service {
  Ending ending = Ending::Completed;
  int status = 200;
  Usage usage;
  Duration length{};
  std::optional<Duration> firstToken;
};

/// One thing that a client wanted, with the attempts that it really made.
struct Want {
  static constexpr std::uint32_t kNone = 0xffff'ffff;

  std::uint32_t first = 0;   ///< into the window's arrivals
  std::uint32_t tenant = 0;  ///< into `Demand::tenants`
  /// False if it began before the window, or with a retry: then it is load, but not new demand.
  bool counts = true;
  Time start{};     ///< when a replay sends it
  Service service;  ///< as recorded, or else estimated from similar requests
};

/// A window's arrivals, with retries told from first attempts. `window` must outlive it.
struct Demand {
  explicit Demand(const telemetry::ArrivalWindow& recorded);

  struct TenantHabits {
    std::string_view name;
    /// Of its refused attempts, by their number from the first: how many, and how many were
    /// retried.
    std::array<std::int64_t, 4> refused{};
    std::array<std::int64_t, 4> retried{};
  };

  /// When what a subject had used becomes known.
  struct Opening {
    const BookName* book = nullptr;
    Balance balance;
  };

  const telemetry::ArrivalWindow& window;
  std::vector<Want> wants;                 ///< by `start`
  std::vector<std::uint32_t> nextAttempt;  ///< for each arrival, or Want::kNone
  std::vector<TenantHabits> tenants;
  std::vector<Opening> openings;  ///< in order
  std::int64_t firstAttempts = 0;
  std::int64_t retries = 0;
  std::int64_t estimated = 0;  ///< first attempts whose service is an estimate
};

}  // namespace sluice::sim
