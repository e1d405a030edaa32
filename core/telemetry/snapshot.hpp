#pragma once

// A gateway at an instant, as it is pushed to consoles. It holds one short row for each tenant;
// details, charts and decisions are asked for. Names of users and models are clients' text.

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/traffic.hpp"
#include "policy/limit.hpp"
#include "telemetry/counters.hpp"

namespace sluice::telemetry {

/// What a bucket bar shows. Of a limit per key, user or address it tells of the emptiest.
struct Level {
  std::string limit;
  Unit unit = Unit::Requests;
  Per per = Per::Tenant;
  Mode mode = Mode::Enforce;
  std::int64_t size = 0;       ///< in force: the limit's own, boosted or adapted
  std::int64_t available = 0;  ///< negative in debt
  std::int64_t reserved = 0;   ///< by running requests
  std::int64_t subjectsOut = 0;

  /// From 0 to 1.
  double shareLeft() const;
  std::int64_t spent() const { return std::max<std::int64_t>(size - available - reserved, 0); }
  bool operator==(const Level&) const = default;
};
BOOST_DESCRIBE_STRUCT(Level, (), (limit, unit, per, mode, size, available, reserved, subjectsOut))

/// A limit in force, and what it has done lately.
struct LimitView {
  Level level;
  Algorithm algorithm = Algorithm::TokenBucket;
  std::int64_t amount = 0;  ///< in force, a period
  Duration period{};
  OnExceed onExceed = OnExceed::Refuse;
  Origin::Kind origin = Origin::Kind::Global;
  std::string originName;
  std::int64_t subjects = 0;       ///< keys, users or addresses whose quota is not whole
  std::int64_t waiting = 0;        ///< queued requests that need it
  std::int64_t refused = 0;        ///< in the last minute
  std::int64_t shadowRefused = 0;  ///< in the last minute
  /// The most that one subject asked for in a period, or held at once, lately. For a limit per
  /// key, user or address only a tenant's details have it.
  std::optional<std::int64_t> peak;
  std::optional<Duration> timeToEmpty;  ///< at the present pace; unknown if it is not draining

  bool holdsUpRequests() const { return waiting > 0 && level.shareLeft() < 0.05; }
  bool operator==(const LimitView&) const = default;
};
BOOST_DESCRIBE_STRUCT(LimitView, (),
                      (level, algorithm, amount, period, onExceed, origin, originName, subjects,
                       waiting, refused, shadowRefused, peak, timeToEmpty))

/// From the mildest up.
enum class TenantState : std::uint8_t { Idle, Ok, NearLimit, Queued, Throttled, Suspended };
constexpr std::array<std::string_view, 6> namesOf(TenantState) {
  return {"idle", "ok", "near_limit", "queued", "throttled", "suspended"};
}

/// The traffic of one tenant, or of all.
struct Activity {
  Counters lastMinute;  ///< over `Snapshot::window`
  /// A second, over the last five: these follow a change quickly.
  float offeredRate = 0;
  float admittedRate = 0;
  float refusedRate = 0;
  std::int64_t inFlight = 0;
  std::int64_t queued = 0;
  /// Of the requests admitted in the last minute, those that did not wait included.
  std::optional<Duration> waitMedian;
  std::optional<Duration> waitP95;

  bool operator==(const Activity&) const = default;
};
BOOST_DESCRIBE_STRUCT(Activity, (),
                      (lastMinute, offeredRate, admittedRate, refusedRate, inFlight, queued,
                       waitMedian, waitP95))

inline constexpr std::size_t kSparkPoints = 30;
inline constexpr Duration kSparkStep = 2s;

struct TenantRow {
  std::string name;
  std::string plan;
  Priority priority = Priority::Standard;
  double weight = 1;
  bool boosted = false;
  TenantState state = TenantState::Idle;
  /// The limit that refused most in the last minute, else that made requests wait, else that is
  /// nearly empty. Where no limit was the cause it is a reason, such as "queue_full".
  std::string limitedBy;
  Activity activity;
  /// Of the tenant's own limits of each kind, the one with the least share left.
  std::optional<Level> requests;
  std::optional<Level> tokens;
  std::optional<Level> slots;
  std::optional<Level> budget;
  /// Requests offered in each kSparkStep, oldest first: up to kSparkPoints, and none if idle.
  std::vector<std::int32_t> demand;

  bool operator==(const TenantRow&) const = default;
};
BOOST_DESCRIBE_STRUCT(TenantRow, (),
                      (name, plan, priority, weight, boosted, state, limitedBy, activity, requests,
                       tokens, slots, budget, demand))

/// A tenant that is waiting in a lane.
struct LaneShare {
  std::string tenant;
  std::int64_t queued = 0;
  Duration oldestWait{};
  float entitled = 0;  ///< of what is scarce, from 0 to 1
  float received = 0;  ///< of the same, over the last few seconds

  bool operator==(const LaneShare&) const = default;
};
BOOST_DESCRIBE_STRUCT(LaneShare, (), (tenant, queued, oldestWait, entitled, received))

struct Lane {
  std::int64_t queued = 0;
  Duration oldestWait{};
  Duration maxWait{};
  std::vector<LaneShare> tenants;  ///< by name

  bool operator==(const Lane&) const = default;
};
BOOST_DESCRIBE_STRUCT(Lane, (), (queued, oldestWait, maxWait, tenants))

/// Something worth an operator's attention, with a cure other than more quota.
struct Hint {
  enum class Kind : std::uint8_t { CapFarAboveUse, OneAddress, BudgetNearlySpent };
  Kind kind = Kind::CapFarAboveUse;
  std::string tenant;
  std::string text;  ///< whole sentences

  bool operator==(const Hint&) const = default;
};
constexpr std::array<std::string_view, 3> namesOf(Hint::Kind) {
  return {"cap_far_above_use", "one_address", "budget_nearly_spent"};
}
BOOST_DESCRIBE_STRUCT(Hint, (), (kind, tenant, text))

struct UpstreamHealth {
  enum class State : std::uint8_t { Unknown, Ok, Unreachable, RejectsKey };
  std::string name;
  State state = State::Unknown;
  std::optional<Time> since;
  std::optional<Time> heldUntil;  ///< it asked for a pause

  bool operator==(const UpstreamHealth&) const = default;
};
constexpr std::array<std::string_view, 4> namesOf(UpstreamHealth::State) {
  return {"unknown", "ok", "unreachable", "rejects_key"};
}
BOOST_DESCRIBE_STRUCT(UpstreamHealth, (), (name, state, since, heldUntil))

struct ReplicaHealth {
  std::string name;
  bool healthy = true;
  Time lastSeen{};
  std::int64_t revision = 0;
  std::int64_t inFlight = 0;
  float offeredRate = 0;

  bool operator==(const ReplicaHealth&) const = default;
};
BOOST_DESCRIBE_STRUCT(ReplicaHealth, (), (name, healthy, lastSeen, revision, inFlight, offeredRate))

/// The store that a fleet shares.
struct StoreHealth {
  std::string address;  ///< never with a password
  std::optional<Time> downSince;
  std::string cause;
  std::string onFailure;  ///< what applies while it is down: local, allow or deny
  std::vector<ReplicaHealth> replicas;

  bool operator==(const StoreHealth&) const = default;
};
BOOST_DESCRIBE_STRUCT(StoreHealth, (), (address, downSince, cause, onFailure, replicas))

/// Which gateway this is, and how the process is doing.
struct GatewayInfo {
  std::string name;
  std::string version;
  std::string address;       ///< host:port for clients; empty if it could not listen
  std::string listenError;   ///< why not
  std::string adminAddress;  ///< empty if there is no admin port
  bool tls = false;
  bool simulated = false;
  bool paused = false;
  bool draining = false;
  Time startedAt{};          ///< on the snapshot's clock; a restarted scenario has a new one
  std::string storageError;  ///< why the state directory cannot be written, while that lasts
  std::string reloadError;   ///< why the config file was last turned down
  std::optional<StoreHealth> store;

  bool operator==(const GatewayInfo&) const = default;
};
BOOST_DESCRIBE_STRUCT(GatewayInfo, (),
                      (name, version, address, listenError, adminAddress, tls, simulated, paused,
                       draining, startedAt, storageError, reloadError, store))

struct Snapshot {
  Time at{};  ///< on the gateway's clock, which in a scenario is virtual
  GatewayInfo gateway;
  std::int64_t revision = 0;  ///< of the policy in force: fetch the policy when this moves
  Duration window{};          ///< what "the last minute" covers: less just after the start
  Activity activity;
  Counters total;                                ///< since the start
  std::map<std::string, std::int64_t> refusals;  ///< in the last minute, by reason
  std::vector<LimitView> limits;                 ///< those per global
  PerPriority<Lane> lanes;
  std::vector<TenantRow> tenants;  ///< by name
  std::vector<UpstreamHealth> upstreams;
  std::vector<Hint> hints;

  const TenantRow* tenant(std::string_view name) const;
  bool operator==(const Snapshot&) const = default;
};
BOOST_DESCRIBE_STRUCT(Snapshot, (),
                      (at, gateway, revision, window, activity, total, refusals, limits, lanes,
                       tenants, upstreams, hints))

using SnapshotPtr = std::shared_ptr<const Snapshot>;

}  // namespace sluice::telemetry
