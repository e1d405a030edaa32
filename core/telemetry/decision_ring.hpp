#pragma once

#include "base/prefetch.hpp"
#include "telemetry/filter.hpp"

namespace sluice::telemetry {

/// The latest decisions, with their evidence. Refusals are kept apart from the rest, so that a
/// flood of either kind does not wipe out the other. Places are reused, strings and all.
class DecisionRing {
public:
  static constexpr std::size_t kServed = 16'384;
  static constexpr std::size_t kRefused = 8'192;
  static constexpr std::size_t kSamples = 2'048;

  DecisionRing();

  /// What these two return lasts until the next call.
  const Evidence& record(const Decision& decision, bool wasQueued, std::int64_t revision);
  const Evidence& settle(const Decision& decision, const Settlement& settlement,
                         std::int64_t revision);

  /// Keeps a copy for longer: a quiet tenant's refusal then outlasts a loud one's thousands.
  void keepSample(const Evidence& evidence) { samples_.next() = evidence; }

  /// Newest first.
  std::vector<Evidence> find(const DecisionFilter& filter, std::size_t count, Time now) const;

  /// The requests that are queued or running, as far as they are still here.
  void forEachOpen(const std::function<void(const Decision&)>& visit) const;

  /// A decision holds on to its whole policy, which may be megabytes. This leaves each with only
  /// what explains it.
  void releasePolicies();

private:
  /// Its capacity is a power of two.
  class Ring {
  public:
    explicit Ring(std::size_t capacity) : capacity_(capacity) { places_.reserve(capacity); }

    Evidence& next() {
      if (places_.size() < capacity_) places_.emplace_back();
      if (written_ >= capacity_) {
        prefetchEach(places_[slotOf(written_ + 1)].decision.checks);
        prefetch(&places_[slotOf(written_ + 2)]);
      }
      return places_[slotOf(written_++)];
    }

    /// 0 is the newest.
    const Evidence& back(std::size_t age) const { return places_[slotOf(written_ - 1 - age)]; }

    std::vector<Evidence>& places() { return places_; }
    const std::vector<Evidence>& places() const { return places_; }

  private:
    std::size_t slotOf(std::size_t number) const { return number & (capacity_ - 1); }

    std::size_t capacity_;
    std::size_t written_ = 0;
    std::vector<Evidence> places_;
  };

  Evidence* findOpen(std::uint64_t id);

  Ring served_{kServed};
  Ring refused_{kRefused};
  Ring samples_{kSamples};
  std::vector<std::uint16_t> placeOf_;  ///< in `served_`, by the low bits of an id; may be stale
  Evidence overrun_;                    ///< for a request that outlasted its place
};

}  // namespace sluice::telemetry
