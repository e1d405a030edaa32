#include "sim/what_if/demand.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <utility>

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "sim/random.hpp"

namespace sluice::sim {
namespace {

using telemetry::Arrival;

/// No SDK waits longer than a minute to retry.
constexpr Duration kRetryHorizon = 65s;
/// How much more often than others refused requests must be repeated for that to be no chance.
constexpr double kTellingExcess = 1.5;
/// How many requests on each side, by output cap, count as similar.
constexpr std::ptrdiff_t kNeighbours = 4;

std::size_t signatureOf(const Request& request) {
  std::size_t signature = 0;
  boost::hash_combine(signature, request.tenant);
  boost::hash_combine(signature, request.user);
  boost::hash_combine(signature, request.inputTokens);
  boost::hash_combine(signature, request.maxOutput.value_or(-1));
  return signature;
}

std::int64_t capOf(const Request& request) {
  return request.maxOutput ? *request.maxOutput * request.choices : kMaxAmount;
}

Service recordedService(const Arrival& arrival, const Settlement& settlement) {
  const Time start = arrival.at + arrival.waited;
  Service service{settlement.ending, settlement.status, settlement.charged, settlement.at - start};
  if (settlement.firstToken) service.firstToken = *settlement.firstToken - start;
  return service;
}

/// Finished requests, to stand in for those that never ran.
class Precedents {
public:
  void add(const Request& request, const Service& service) {
    known_.push_back({capOf(request), &service});
    counted_ += request.inputTokens;
    charged_.input += service.usage.input;
    charged_.cachedInput += service.usage.cachedInput;
  }
  bool empty() const { return known_.empty(); }
  void sort() { std::ranges::stable_sort(known_, {}, &Known::cap); }

  Service estimate(const Request& request, Random& random) const {
    const std::int64_t cap = capOf(request);
    if (known_.empty()) return {.usage = {request.inputTokens}, .length = 1s};
    auto [from, to] = std::ranges::equal_range(known_, cap, {}, &Known::cap);
    if (from == to) {
      from -= std::min(kNeighbours, from - known_.begin());
      to += std::min(kNeighbours, known_.end() - to);
    }
    const Known& like = from[random.below(to - from)];
    Service service = *like.service;
    const std::int64_t made = service.usage.output;
    const bool fillsCap = made >= like.cap && request.maxOutput;
    service.usage = {inProportion(request, charged_.input), fillsCap ? cap : std::min(made, cap),
                     inProportion(request, charged_.cachedInput)};
    if (made > 0) {
      const Duration lead = service.firstToken.value_or(0s);
      const double scale = static_cast<double>(service.usage.output) / static_cast<double>(made);
      service.length =
          lead + fromSeconds(std::min(toSeconds(service.length - lead) * scale, 86400.0));
    }
    return service;
  }

private:
  struct Known {
    std::int64_t cap = 0;
    const Service* service = nullptr;
  };

  /// The server may count input in another vocabulary, and find some of it in its cache.
  std::int64_t inProportion(const Request& request, std::int64_t charged) const {
    const double ratio =
        static_cast<double>(charged) / static_cast<double>(std::max<std::int64_t>(counted_, 1));
    return std::llround(ratio * static_cast<double>(request.inputTokens));
  }

  std::vector<Known> known_;
  std::int64_t counted_ = 0;  ///< input, by the gateway
  Usage charged_;
};

/// An arrival, as far as telling retries goes.
struct Likeness {
  std::uint32_t tenant = 0;
  std::uint32_t kind = 0;  ///< the same for all with one tenant, user and size
};

std::vector<Likeness> classify(Demand& demand) {
  boost::unordered_flat_map<std::string_view, std::uint32_t> tenants;
  boost::unordered_flat_map<std::size_t, std::uint32_t> kinds;
  const auto numbered = [](auto& known, const auto& key) {
    return known.try_emplace(key, static_cast<std::uint32_t>(known.size())).first->second;
  };
  std::vector<Likeness> likenesses;
  for (const Arrival& arrival : demand.window.arrivals) {
    const std::string_view tenant = arrival.request.tenant;
    likenesses.push_back(
        {numbered(tenants, tenant), numbered(kinds, signatureOf(arrival.request))});
    if (tenants.size() > demand.tenants.size()) demand.tenants.push_back({tenant});
  }
  return likenesses;
}

/// For each tenant, whether a repeat of a refused request is a retry. It is not where admitted
/// requests are repeated about as often, as they are by one busy user or a load test.
std::vector<bool> repeatsMeanRetries(const Demand& demand,
                                     const std::vector<Likeness>& likenesses) {
  struct Repeats {
    double requests = 0;
    double repeated = 0;
    double share() const { return requests > 0 ? repeated / requests : 0; }
  };
  std::vector<std::array<Repeats, 2>> ifRefused(demand.tenants.size());
  std::vector<const Arrival*> latest(likenesses.size());
  for (std::size_t i = 0; i < likenesses.size(); ++i) {
    const Arrival& arrival = demand.window.arrivals[i];
    const auto groupOf = [&](const Arrival& member) -> Repeats& {
      return ifRefused[likenesses[i].tenant][member.verdict == Verdict::Refused ? 1 : 0];
    };
    const Arrival* before = std::exchange(latest[likenesses[i].kind], &arrival);
    if (before && arrival.at - before->at <= kRetryHorizon) ++groupOf(*before).repeated;
    ++groupOf(arrival).requests;
  }
  std::vector<bool> verdicts;
  verdicts.reserve(ifRefused.size());
  for (const auto& [others, refused] : ifRefused) {
    verdicts.push_back(refused.share() > kTellingExcess * others.share());
  }
  return verdicts;
}

/// What kept an earlier request waiting is not in the record, so it is sent when its wait ended,
/// or else as the window opens, behind those that were running.
Time startOf(const Arrival& arrival, Time windowStart) {
  return arrival.at >= windowStart ? arrival.at
                                   : std::min(arrival.at + arrival.waited, windowStart);
}

/// Strings the attempts together. Returns each want's last.
std::vector<std::uint32_t> linkAttempts(Demand& demand) {
  struct Refusal {
    std::uint32_t want = 0;
    std::size_t attempt = 0;
    Time at{};
  };
  const std::vector<Likeness> likenesses = classify(demand);
  const std::vector<bool> repeatsAreRetries = repeatsMeanRetries(demand, likenesses);
  std::vector<std::list<Refusal>> refusalsOfKind(likenesses.size());
  std::vector<std::uint32_t> last;

  for (std::uint32_t i = 0; i < likenesses.size(); ++i) {
    const Arrival& arrival = demand.window.arrivals[i];
    const auto [tenant, kind] = likenesses[i];
    auto& habits = demand.tenants[tenant];
    auto& open = refusalsOfKind[kind];
    while (!open.empty() && open.front().at + kRetryHorizon < arrival.at) open.pop_front();
    const bool continues = !open.empty() && open.front().at < arrival.at &&
                           (arrival.request.isRetry || repeatsAreRetries[tenant]);
    const bool isNewDemand = !continues && !arrival.request.isRetry;
    const bool inWindow = arrival.at >= demand.window.from;
    if (inWindow) ++(isNewDemand ? demand.firstAttempts : demand.retries);

    Refusal own{.want = static_cast<std::uint32_t>(last.size()), .at = arrival.at + arrival.waited};
    if (continues) {
      own.want = open.front().want;
      own.attempt = std::min(open.front().attempt + 1, habits.refused.size() - 1);
      ++habits.retried[open.front().attempt];
      open.pop_front();
      demand.nextAttempt[std::exchange(last[own.want], i)] = i;
    } else {
      demand.wants.push_back(
          {i, tenant, inWindow && isNewDemand, startOf(arrival, demand.window.from)});
      last.push_back(i);
    }
    if (arrival.verdict == Verdict::Refused) {
      ++habits.refused[own.attempt];
      open.push_back(own);
    }
  }
  return last;
}

void fillServices(Demand& demand, const std::vector<std::uint32_t>& last) {
  const auto& arrivals = demand.window.arrivals;
  std::vector<Precedents> byTenant(demand.tenants.size());
  Precedents all;
  for (std::size_t i = 0; i < last.size(); ++i) {
    const Arrival& arrival = arrivals[last[i]];
    if (!arrival.settlement) continue;
    Want& want = demand.wants[i];
    want.service = recordedService(arrival, *arrival.settlement);
    if (want.service.ending != Ending::Completed) continue;
    byTenant[want.tenant].add(arrival.request, want.service);
    all.add(arrival.request, want.service);
  }
  for (Precedents& precedents : byTenant) precedents.sort();
  all.sort();

  Random random(kDefaultSeed, "precedents");
  for (std::size_t i = 0; i < last.size(); ++i) {
    const Arrival& arrival = arrivals[last[i]];
    if (arrival.settlement) continue;
    Want& want = demand.wants[i];
    const Precedents& own = byTenant[want.tenant];
    want.service = (own.empty() ? all : own).estimate(arrival.request, random);
    if (want.counts) ++demand.estimated;
    if (arrival.verdict != Verdict::Admitted) continue;
    const Duration soFar = demand.window.to - (arrival.at + arrival.waited);
    want.service.length = std::max(want.service.length, soFar + 1us);
  }
}

}  // namespace

Demand::Demand(const telemetry::ArrivalWindow& recorded)
    : window(recorded), nextAttempt(recorded.arrivals.size(), Want::kNone) {
  fillServices(*this, linkAttempts(*this));
  std::ranges::stable_sort(wants, {}, &Want::start);
  for (const BookBalances& book : window.balances) {
    for (const Balance& balance : book.balances) {
      if (balance.used > 0) openings.push_back({&book.name, balance});
    }
  }
  std::ranges::sort(openings, {}, [](const Opening& opening) { return opening.balance.at; });
}

}  // namespace sluice::sim
