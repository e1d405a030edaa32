#include "telemetry/decision_ring.hpp"

#include <algorithm>
#include <unordered_map>

#include "telemetry/client_text.hpp"

namespace sluice::telemetry {

namespace {

constexpr std::size_t kIndexedIds = 1 << 17;

void overwrite(Evidence& place, const Decision& decision, std::int64_t revision) {
  place.decision = decision;
  place.settlement.reset();
  place.revision = revision;
  Request& request = place.decision.request;
  for (std::string* name : {&request.user, &request.model, &request.path}) {
    if (name->size() <= kMaxNameBytes) continue;
    name->resize(kMaxNameBytes);
    name->shrink_to_fit();
  }
}

/// As much of a policy as some decisions need in order to be explained.
class Excerpt {
public:
  explicit Excerpt(PolicyPtr whole) : whole_(std::move(whole)) {
    kept_->policy.queue = whole_->queue;
    kept_->policy.models = whole_->models;
  }

  void adopt(Decision& decision) {
    for (Check& check : decision.checks) {
      check.limit = &kept_->limits.try_emplace(check.limit, *check.limit).first->second;
    }
    keepTenant(decision.request);
    decision.policy = PolicyPtr(kept_, &kept_->policy);
  }

private:
  struct Kept {
    Policy policy;
    std::unordered_map<const Limit*, Limit> limits;
  };

  void keepTenant(const Request& request) {
    const Tenant* tenant = whole_->tenant(request.tenant);
    if (!tenant) return;
    Tenant& kept = kept_->policy.tenants[request.tenant];
    kept.name = tenant->name;
    kept.suspended = tenant->suspended;
    if (const User* user = tenant->user(request.user))
      kept.users[request.user].blocked = user->blocked;
  }

  PolicyPtr whole_;
  std::shared_ptr<Kept> kept_ = std::make_shared<Kept>();
};

}  // namespace

DecisionRing::DecisionRing() : placeOf_(kIndexedIds) {}

Evidence* DecisionRing::findOpen(std::uint64_t id) {
  auto& places = served_.places();
  const std::size_t place = placeOf_[id % kIndexedIds];
  return place < places.size() && places[place].decision.id == id ? &places[place] : nullptr;
}

const Evidence& DecisionRing::record(const Decision& decision, bool wasQueued,
                                     std::int64_t revision) {
  Evidence* place = wasQueued ? findOpen(decision.id) : nullptr;
  if (place == nullptr && decision.verdict == Verdict::Refused) {
    place = &refused_.next();
  } else if (place == nullptr) {
    place = &served_.next();
    placeOf_[decision.id % kIndexedIds] =
        static_cast<std::uint16_t>(place - served_.places().data());
  }
  overwrite(*place, decision, revision);
  return *place;
}

const Evidence& DecisionRing::settle(const Decision& decision, const Settlement& settlement,
                                     std::int64_t revision) {
  Evidence* place = findOpen(decision.id);
  if (place == nullptr) {
    place = &overrun_;
    overwrite(*place, decision, revision);
  }
  place->settlement = settlement;
  return *place;
}

std::vector<Evidence> DecisionRing::find(const DecisionFilter& filter, std::size_t count,
                                         Time now) const {
  std::vector<const Evidence*> found;
  for (const Ring* ring : {&served_, &refused_, &samples_}) {
    const std::size_t enough = found.size() + count;
    for (std::size_t age = 0; age < ring->places().size() && found.size() < enough; ++age) {
      if (filter.matches(ring->back(age), now)) found.push_back(&ring->back(age));
    }
  }
  const auto idOf = [](const Evidence* evidence) { return evidence->decision.id; };
  std::ranges::stable_sort(found, std::greater<>(), idOf);
  found.erase(std::ranges::unique(found, {}, idOf).begin(), found.end());
  found.resize(std::min(found.size(), count));

  std::vector<Evidence> copies;
  copies.reserve(found.size());
  for (const Evidence* evidence : found) copies.push_back(*evidence);
  return copies;
}

void DecisionRing::forEachOpen(const std::function<void(const Decision&)>& visit) const {
  for (const Evidence& evidence : served_.places()) {
    const Verdict verdict = evidence.decision.verdict;
    // A place that the index has lost will never hear how its request ended.
    const bool indexed =
        &served_.places()[placeOf_[evidence.decision.id % kIndexedIds]] == &evidence;
    const bool running = verdict == Verdict::Admitted && !evidence.settlement;
    if (indexed && (running || verdict == Verdict::Queued)) visit(evidence.decision);
  }
}

void DecisionRing::releasePolicies() {
  std::unordered_map<const Policy*, Excerpt> excerpts;
  for (Ring* ring : {&served_, &refused_, &samples_}) {
    for (Evidence& evidence : ring->places()) {
      const PolicyPtr policy = evidence.decision.policy;
      excerpts.try_emplace(policy.get(), policy).first->second.adopt(evidence.decision);
    }
  }
  overrun_ = {};
}

}  // namespace sluice::telemetry
