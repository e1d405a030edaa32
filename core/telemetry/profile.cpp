#include "telemetry/profile.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <boost/unordered/unordered_flat_map.hpp>

#include "telemetry/history.hpp"
#include "telemetry/limit_meter.hpp"

namespace sluice::telemetry {

namespace {

constexpr Duration kProfileSpan = 5min;
constexpr std::int64_t kMostProfiled = 10'000;
constexpr std::size_t kHeaviest = 10;

class Consumers {
public:
  void add(std::string_view name, const ArrivalChunk::Entry& entry) {
    Consumer& consumer = byName_[name];
    ++consumer.requests;
    consumer.refused += entry.verdict == Verdict::Refused ? 1 : 0;
    consumer.tokens += std::int64_t{entry.chargedInput} + entry.chargedOutput;
    consumer.nanoUsd += std::max<std::int64_t>(entry.nanoUsd, 0);
  }

  std::int64_t count() const { return std::ssize(byName_); }

  std::vector<Consumer> heaviest() const {
    std::vector<Consumer> kept;
    std::pair<std::int64_t, std::int64_t> lightest;
    for (const auto& [name, consumer] : byName_) {
      if (std::pair(consumer.tokens, consumer.requests) < lightest) continue;
      kept.emplace_back(consumer).name = name;
      if (kept.size() < 8 * kHeaviest) continue;
      keepHeaviest(kept);
      lightest = {kept.back().tokens, kept.back().requests};
    }
    keepHeaviest(kept);
    return kept;
  }

private:
  boost::unordered_flat_map<std::string_view, Consumer> byName_;
};

/// The most that any one subject held, or asked for within one of the limit's periods.
class SubjectPeak {
public:
  explicit SubjectPeak(const DrawnLimit& limit) : limit_(&limit) {}

  void add(const ArrivalChunk& chunk, const ArrivalChunk::Entry& entry) {
    const auto draws = chunk.draws(entry);
    const auto draw = std::ranges::find(draws, limit_->id, &Draw::limit);
    if (draw == draws.end() || entry.reason == Reason::TooLarge) return;
    // A bucket's level mixes periods; every other algorithm's is what one period has used.
    double demand = limit_->quota.algorithm == Algorithm::TokenBucket
                        ? 0
                        : static_cast<double>(draw->used) + draw->need;
    if (!isHeld(limit_->book.unit)) {
      const auto period = stepNumber(entry.at, limit_->quota.period);
      demand =
          std::max(demand, sums_[{chunk.subject(entry, limit_->book.per), period}] += draw->need);
    }
    most_ = std::max<std::int64_t>(most_.value_or(0), std::llround(demand));
  }

  void report(std::vector<LimitView>& views) const {
    for (LimitView& view : views) {
      if (view.level.limit == limit_->book.limit && view.level.per == limit_->book.per) {
        view.peak = most_;
      }
    }
  }

private:
  const DrawnLimit* limit_;
  boost::unordered_flat_map<std::pair<Subject, std::int64_t>, double> sums_;
  std::optional<std::int64_t> most_;
};

class Mean {
public:
  void add(std::int64_t value) {
    sum_ += value;
    ++count_;
  }
  std::optional<std::int64_t> value() const {
    return count_ > 0 ? std::optional(sum_ / count_) : std::nullopt;
  }

private:
  std::int64_t sum_ = 0;
  std::int64_t count_ = 0;
};

/// Visits a tenant's entries from the newest back, and returns the time that they reach back to.
template <class Visit>
Time visitRecent(const ArrivalView& view, std::uint32_t tenant, Time since, Visit visit) {
  std::int64_t visited = 0;
  for (const auto& chunk : view.chunks | std::views::reverse) {
    for (const auto& entry : chunk->entries() | std::views::reverse) {
      if (entry.endedAt < since) return since;
      if (entry.tenant != tenant) continue;
      if (++visited > kMostProfiled) return entry.endedAt;
      visit(*chunk, entry);
    }
  }
  return std::max(since, view.from);
}

}  // namespace

void keepHeaviest(std::vector<Consumer>& consumers) {
  const auto kept = std::min(consumers.size(), kHeaviest);
  std::ranges::partial_sort(consumers, consumers.begin() + static_cast<std::ptrdiff_t>(kept),
                            [](const Consumer& a, const Consumer& b) {
                              return std::tie(b.tokens, b.requests, a.name) <
                                     std::tie(a.tokens, a.requests, b.name);
                            });
  consumers.resize(kept);
}

void addProfile(TenantDetail& detail, const ArrivalView& view, std::uint32_t tenant,
                const std::vector<DrawnLimit>& limits) {
  Consumers users;
  Consumers models;
  Mean reserved;
  Mean input;
  Mean output;
  std::vector<SubjectPeak> peaks;
  for (const auto& limit : limits) {
    if (hasManySubjects(limit.book.per)) peaks.emplace_back(limit);
  }

  const auto visit = [&](const ArrivalChunk& chunk, const ArrivalChunk::Entry& entry) {
    users.add(chunk.name(entry, ArrivalChunk::Name::User), entry);
    models.add(chunk.name(entry, ArrivalChunk::Name::Model), entry);
    for (auto& peak : peaks) peak.add(chunk, entry);
    if (entry.reason == Reason::TooLarge || entry.endpoint == Endpoint::Passed) return;
    reserved.add(entry.reserved);
    if (!entry.settled || entry.ending != Ending::Completed) return;
    input.add(entry.chargedInput);
    output.add(entry.chargedOutput);
  };
  detail.window = detail.at - visitRecent(view, tenant, detail.at - kProfileSpan, visit);

  detail.activeUsers = users.count();
  detail.users = users.heaviest();
  detail.models = models.heaviest();
  detail.typicalReserved = reserved.value();
  detail.typicalInput = input.value();
  detail.typicalOutput = output.value();
  for (const auto& peak : peaks) peak.report(detail.limits);
}

}  // namespace sluice::telemetry
