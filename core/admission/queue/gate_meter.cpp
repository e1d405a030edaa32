#include "admission/queue/gate_meter.hpp"

#include <algorithm>
#include <utility>

namespace sluice {
namespace {

constexpr Duration kMemory = 4s;

/// The sums stop decaying at this many settlements, or a few slow slots would have no rate.
constexpr double kFewestRemembered = 24;

constexpr std::int64_t kSettlementsToKnowDrain = 8;

/// Refunds are counted on to stretch a rate by no more than this.
constexpr double kMostStretch = 50;

std::int64_t epochOf(Time time) {
  return time.time_since_epoch() / kMemory;
}

}  // namespace

void GateMeter::advance(Time now) {
  const double elapsed = toSeconds(now - std::exchange(at_, now));
  busy_ += static_cast<double>(inUse_) * elapsed * scale_;
  scale_ = std::clamp(settlements_ / kFewestRemembered, scale_,
                      scale_ * (1 + elapsed / toSeconds(kMemory)));
  if (scale_ < 1e100) return;
  for (double* sum : {&settlements_, &released_, &used_, &busy_, &dispatched_}) *sum /= scale_;
  for (Lane& lane : lanes_) lane.dispatched /= scale_;
  for (auto& [key, claim] : claims_) claim.dispatched /= scale_;
  scale_ = 1;
}

void GateMeter::onQueued(const Claimant& who, std::int64_t need, Time now) {
  Claim& claim = claims_[keyOf(who)];
  Lane& lane = lanes_[who.lane];
  ++lane.queued;
  if (claim.backlog.requests++ == 0) lane.weightWaiting += who.weight;
  claim.backlog.amount += need;

  const std::int64_t epoch = epochOf(now);
  if (lane.epoch != epoch) {
    lane.weightLastEpoch = lane.epoch + 1 == epoch ? lane.weightThisEpoch : 0;
    lane.weightThisEpoch = 0;
    lane.epoch = epoch;
  }
  if (std::exchange(claim.waitedIn, epoch) != epoch) lane.weightThisEpoch += who.weight;
}

void GateMeter::onUnqueued(const Claimant& who, std::int64_t need) {
  Backlog& backlog = claims_[keyOf(who)].backlog;
  Lane& lane = lanes_[who.lane];
  backlog.amount -= need;
  if (--backlog.requests == 0) lane.weightWaiting -= who.weight;
  if (--lane.queued == 0) lane.weightWaiting = 0;
}

void GateMeter::onDispatched(const Claimant& who, std::int64_t need, Time now) {
  advance(now);
  inUse_ += need;
  const double term = static_cast<double>(need) * scale_;
  dispatched_ += term;
  lanes_[who.lane].dispatched += term;
  claims_[keyOf(who)].dispatched += term;
}

void GateMeter::onSettled(std::int64_t need, std::int64_t used, Time now) {
  advance(now);
  inUse_ -= need;
  settlements_ += scale_;
  released_ += static_cast<double>(need) * scale_;
  used_ += static_cast<double>(used) * scale_;
}

GateMeter::Backlog GateMeter::backlogOf(const Claimant& who) const {
  const auto found = claims_.find(keyOf(who));
  return found == claims_.end() ? Backlog{} : found->second.backlog;
}

std::optional<double> GateMeter::drain(const Quota& quota) const {
  if (quota.algorithm != Algorithm::Held) {
    const double stretch = released_ > 0 ? std::min(released_ / used_, kMostStretch) : 1;
    return static_cast<double>(quota.amount) / toSeconds(quota.period) * stretch;
  }
  const auto enough = static_cast<double>(std::min(kSettlementsToKnowDrain, quota.size));
  if (settlements_ < enough * scale_ || busy_ <= 0) return std::nullopt;
  // Less than the whole is in use here when other gateways hold the rest.
  const std::int64_t held = inUse_ > 0 ? std::min(inUse_, quota.size) : quota.size;
  return static_cast<double>(held) * released_ / busy_;
}

double GateMeter::shareOf(const Claimant& who, const QueuePolicy& policy, Time now) const {
  const auto partOfDispatch = [&](double sum) { return dispatched_ > 0 ? sum / dispatched_ : 0; };
  double ofLane = 1;
  for (std::size_t other = 0; other < lanes_.size(); ++other) {
    if (other < who.lane) ofLane -= partOfDispatch(lanes_[other].dispatched);
    if (other > who.lane && lanes_[other].queued > 0) ofLane -= policy.lanes[other].minShare;
  }
  ofLane = std::max(ofLane, policy.lanes[who.lane].minShare);

  // Those who waited lately count too: a tenant that is served at once is rarely seen waiting.
  const Lane& lane = lanes_[who.lane];
  const auto found = claims_.find(keyOf(who));
  const Claim claim = found == claims_.end() ? Claim{} : found->second;
  double rivals = lane.weightWaiting + (claim.backlog.requests == 0 ? who.weight : 0);
  if (lane.epoch + 1 >= epochOf(now)) {
    rivals = std::max({rivals, lane.weightThisEpoch, lane.weightLastEpoch});
  }
  return std::max(ofLane * who.weight / rivals, partOfDispatch(claim.dispatched));
}

void GateMeter::tidy() {
  erase_if(claims_, [&](const auto& entry) {
    return entry.second.backlog.requests == 0 && entry.second.dispatched < scale_ * 1e-3;
  });
}

}  // namespace sluice
