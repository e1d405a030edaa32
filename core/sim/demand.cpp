#include "sim/demand.hpp"

#include <algorithm>
#include <list>
#include <unordered_map>

#include <boost/container_hash/hash.hpp>

#include "sim/random.hpp"

namespace sluice::sim {
namespace {

using telemetry::Arrival;

/// No SDK waits longer than a minute to retry.
constexpr Duration kRetryHorizon = 65s;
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
  void add(std::int64_t cap, const Service& service) { known_.push_back({cap, &service}); }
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
    service.usage = {request.inputTokens, fillsCap ? cap : std::min(made, cap)};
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
  std::vector<Known> known_;
};

/// Strings the attempts together. Returns each want's last.
std::vector<std::uint32_t> linkAttempts(Demand& demand) {
  struct Refusal {
    std::uint32_t want = 0;
    std::size_t attempt = 0;
    Time at{};
  };
  std::unordered_map<std::size_t, std::list<Refusal>> refusals;
  std::unordered_map<std::string_view, std::uint32_t> tenantIndex;
  std::vector<std::uint32_t> last;
  const auto& arrivals = demand.window.arrivals;

  for (std::uint32_t i = 0; i < arrivals.size(); ++i) {
    const Arrival& arrival = arrivals[i];
    const auto [known, isNew] = tenantIndex.try_emplace(arrival.request.tenant, tenantIndex.size());
    if (isNew) demand.tenants.push_back({arrival.request.tenant});
    auto& habits = demand.tenants[known->second];
    const std::size_t signature = signatureOf(arrival.request);

    Refusal own{.want = static_cast<std::uint32_t>(last.size()), .at = arrival.at + arrival.waited};
    if (const auto found = refusals.find(signature); found != refusals.end()) {
      auto& open = found->second;
      while (!open.empty() && open.front().at + kRetryHorizon < arrival.at) open.pop_front();
      if (!open.empty() && open.front().at < arrival.at) {
        own.want = open.front().want;
        own.attempt = std::min(open.front().attempt + 1, habits.refused.size() - 1);
        ++habits.retried[open.front().attempt];
        open.pop_front();
      }
    }
    const bool inWindow = arrival.at >= demand.window.from;
    const bool starts = own.want == last.size();
    if (inWindow) ++(starts && !arrival.request.isRetry ? demand.firstAttempts : demand.retries);
    if (starts) {
      demand.wants.push_back({i, known->second, inWindow && !arrival.request.isRetry});
      last.push_back(i);
    } else {
      demand.nextAttempt[last[own.want]] = i;
      last[own.want] = i;
    }
    if (arrival.verdict == Verdict::Refused) {
      ++habits.refused[own.attempt];
      refusals[signature].push_back(own);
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
    byTenant[want.tenant].add(capOf(arrival.request), want.service);
    all.add(capOf(arrival.request), want.service);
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
  for (const BookBalances& book : window.balances) {
    for (const Balance& balance : book.balances) {
      if (balance.used > 0) openings.push_back({&book.name, balance});
    }
  }
  std::ranges::sort(openings, {}, [](const Opening& opening) { return opening.balance.at; });
}

}  // namespace sluice::sim
