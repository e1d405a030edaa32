#pragma once

#include <deque>
#include <memory>
#include <span>

#include "telemetry/arrivals.hpp"

namespace sluice::telemetry {

/// What a request needed of one limit, and found there.
struct Draw {
  std::uint32_t limit = 0;  ///< a LimitMeter's id
  float need = 0;
  std::int64_t used = 0;  ///< by its subject, before this request
};

/// A run of requests, packed.
class ArrivalChunk {
public:
  static constexpr std::size_t kCapacity = 1024;

  enum class Name : std::uint8_t { Tenant, Key, User, Address, Model, Upstream, Path };

  struct Entry {
    Time at;
    Time decidedAt;
    Time endedAt;
    Time firstToken;       ///< kNever if none came
    std::int64_t nanoUsd;  ///< negative if the model has no price
    std::uint32_t tenant;  ///< its meter's id
    std::int32_t input, maxOutput, choices, bodyBytes, reserved;  ///< no cap is negative
    std::int32_t chargedInput, chargedOutput, chargedCached, chargedCacheWrite;
    std::uint32_t textStart, drawStart;
    std::array<std::uint16_t, 7> nameEnds;  ///< from `textStart`
    std::uint16_t drawCount;
    std::int16_t status;
    std::optional<Priority> priority;
    Endpoint endpoint;
    Counted counted;
    Verdict verdict;
    Reason reason;
    Ending ending;
    Basis basis;
    bool isRetry, settled;
  };

  /// `limits` has an id for each of the decision's checks.
  void add(const Decision& decision, const Settlement* settlement, std::uint32_t tenant,
           std::span<const std::uint32_t> limits, Time endedAt);
  void clear();

  const std::vector<Entry>& entries() const { return entries_; }
  std::string_view name(const Entry& entry, Name which) const;
  std::span<const Draw> draws(const Entry& entry) const;
  Subject subject(const Entry& entry, Per per) const;
  Arrival unpack(const Entry& entry) const;

private:
  std::vector<Entry> entries_;
  std::string text_;
  std::vector<Draw> draws_;
};

/// The record at an instant, oldest first. Nothing in it changes, so any thread may read it.
struct ArrivalView {
  Time from;  ///< it has every request that ended after this
  std::vector<std::shared_ptr<const ArrivalChunk>> chunks;
};

/// The last hundred thousand requests or so, in the order in which they ended.
class ArrivalLog {
public:
  static constexpr std::size_t kChunks = 100;

  explicit ArrivalLog(Time start) : from_(start) {}

  /// A chunk with room for one more.
  ArrivalChunk& tail();
  ArrivalView view() const;

private:
  Time from_;
  std::deque<std::shared_ptr<const ArrivalChunk>> full_;
  ArrivalChunk tail_;
};

/// A limit in force, as a reader of the record needs to know it.
struct DrawnLimit {
  std::uint32_t id = 0;
  BookName book;
  Quota quota;
  OnExceed onExceed = OnExceed::Refuse;
};

ArrivalWindow unpackWindow(const ArrivalView& view, const std::vector<DrawnLimit>& limits, Time now,
                           std::optional<Duration> span);

}  // namespace sluice::telemetry
