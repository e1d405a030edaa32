#include "sim/what_if/suggest.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "base/format.hpp"
#include "policy/quantity.hpp"
#include "sim/scenario/figure.hpp"
#include "sim/what_if/replay.hpp"

namespace sluice::sim {
namespace {

// The values tried are the numbers of two significant digits, and a rung is a place among them.
constexpr int kRungsADecade = 90;
constexpr int kTopRung = 100 + 13 * kRungsADecade;  ///< 10^15

constexpr std::size_t kMostGuesses = 8;

std::int64_t amountAt(int rung) {
  if (rung < 100) return rung;
  std::int64_t amount = 10 + (rung - 100) % kRungsADecade;
  for (int decades = (rung - 100) / kRungsADecade; decades >= 0; --decades) amount *= 10;
  return amount;
}

/// The lowest rung that reaches `amount`.
int rungFor(double amount) {
  int rung = 1;
  while (rung < kTopRung && static_cast<double>(amountAt(rung)) < amount) ++rung;
  return rung;
}

/// A tenant's limit of that name, else the global one, else with no tenant given, every tenant's.
std::vector<Limit*> limitsNamed(Policy& policy, const SuggestQuery& query) {
  std::vector<Limit*> found;
  const auto search = [&](std::vector<Limit>& limits) {
    const auto limit = std::ranges::find(limits, query.limit, &Limit::name);
    if (limit != limits.end()) found.push_back(&*limit);
  };
  if (const auto own = policy.tenants.find(query.tenant); own != policy.tenants.end()) {
    search(own->second.limits);
  }
  if (found.empty()) search(policy.limits);
  if (found.empty() && query.tenant.empty()) {
    for (auto& [name, tenant] : policy.tenants) search(tenant.limits);
  }
  if (found.empty()) {
    throw Error(fmt::format("{} has no limit \"{}\"",
                            query.tenant.empty() ? "the policy" : query.tenant, query.limit));
  }
  return found;
}

class Search {
public:
  Search(const telemetry::ArrivalWindow& window, const Policy& policy, const SuggestQuery& query,
         const std::stop_token& stop)
      : policy_(policy),
        query_(query),
        stop_(stop),
        limit_(*limitsNamed(policy_, query).front()),
        demand_(window) {}

  std::optional<Suggestion> run() {
    if (auto why = outlastsRecord(limit_, demand_.window)) return Suggestion{std::move(*why)};
    const int start = rungFor(static_cast<double>(limit_.quota.amount));
    passes(start);
    if (!stop_.stop_requested() && applied_ < kFewestToReplay) {
      return Suggestion{tooLittleTraffic(applied_)};
    }
    const int best = lowestPassing(start);
    for (const double factor : {0.3, 0.6, 1.5}) fillCurveAt(best, factor);
    if (stop_.stop_requested()) return std::nullopt;

    Suggestion suggestion{.message = describe(tried_.at(best)), .best = tried_.at(best)};
    for (const auto& [rung, candidate] : tried_) suggestion.curve.push_back(candidate);
    return suggestion;
  }

private:
  int scaled(int rung, double factor) const {
    return rungFor(static_cast<double>(amountAt(rung)) * factor);
  }

  /// Strides away from `start`, ever further, until the answer lies between two rungs; then closes
  /// in.
  int lowestPassing(int start) {
    int failing = 0;
    int passing = kTopRung;
    int rung = start;
    for (double stride = 2; passing - failing > 1; stride *= 2) {
      (passes(rung) ? passing : failing) = rung;
      const int next = failing == 0          ? scaled(passing, 1 / stride)
                       : passing == kTopRung ? scaled(failing, stride)
                                             : likelyBetween(failing, passing);
      rung = std::max(failing + 1, std::min(next, passing - 1));
    }
    passes(passing);
    return passing;
  }

  /// Refusals fall about exponentially as a limit rises. Where that gives nothing to go by, or has
  /// been slow to find the answer, this is the middle.
  int likelyBetween(int failing, int passing) const {
    const Candidate& low = tried_.at(failing);
    const Candidate& high = tried_.at(passing);
    const auto from = static_cast<double>(low.amount);
    const auto to = static_cast<double>(high.amount);
    if (high.refusedShare == 0 || tried_.size() > kMostGuesses)
      return rungFor(std::sqrt(from * to));
    const double part =
        std::log(low.refusedShare / query_.share) / std::log(low.refusedShare / high.refusedShare);
    return rungFor(std::lerp(from, to, part));
  }

  void fillCurveAt(int best, double factor) {
    const auto near = tried_.lower_bound(scaled(best, factor / 1.3));
    if (near == tried_.end() || near->first > scaled(best, factor * 1.3))
      passes(scaled(best, factor));
  }

  bool passes(int rung) {
    if (!tried_.contains(rung)) tried_[rung] = measure(amountAt(rung));
    const double share = tried_[rung].refusedShare;
    return share < query_.share || share == 0;
  }

  Candidate measure(std::int64_t amount) {
    const Quota& quota = limit_.quota;
    const double proportion =
        quota.amount > 0 ? static_cast<double>(quota.size) / static_cast<double>(quota.amount) : 1;
    const double size = std::ceil(static_cast<double>(amount) * proportion);
    Candidate candidate{amount, std::llround(std::clamp<double>(size, 1, kMaxAmount))};

    const auto trial = std::make_shared<Policy>(policy_);
    std::vector<Limit*> limits = limitsNamed(*trial, query_);
    std::ranges::sort(limits);
    for (Limit* limit : limits) {
      limit->quota.amount = candidate.amount;
      limit->quota.size = candidate.size;
      limit->mode = Mode::Enforce;
    }

    std::int64_t refused = 0;
    applied_ = 0;
    const auto note = [&](const Want&, bool isFirstAttempt, const Decision& decision) {
      if (!isFirstAttempt) return;
      for (const Check& check : decision.checks) {
        if (!std::ranges::binary_search(limits, check.limit, std::less<const Limit*>())) continue;
        ++applied_;
        const bool stopped =
            check.result == CheckResult::Refused || &check == decision.decisiveCheck();
        if (decision.verdict == Verdict::Refused && stopped) ++refused;
      }
    };
    replay(demand_, trial, note, stop_);
    if (refused > 0) {
      candidate.refusedShare = static_cast<double>(refused) / static_cast<double>(applied_);
    }
    return candidate;
  }

  std::string describe(const Candidate& best) const {
    const std::string value = isHeld(limit_.unit)
                                  ? spellAmount(best.amount)
                                  : spellRate({best.amount, limit_.quota.period}, limit_.unit);
    return fmt::format("At {}, {} would have refused {} of the requests in the last {}.", value,
                       limit_.name, formatFigure(Scale::Share, best.refusedShare),
                       formatDuration(demand_.window.to - demand_.window.from));
  }

  Policy policy_;
  const SuggestQuery& query_;
  const std::stop_token& stop_;
  const Limit& limit_;  ///< in `policy_`
  Demand demand_;
  std::map<int, Candidate> tried_;
  std::int64_t applied_ = 0;  ///< first attempts that met the limit in the latest replay
};

}  // namespace

std::optional<Suggestion> suggest(const telemetry::ArrivalWindow& window, const PolicyPtr& policy,
                                  const SuggestQuery& query, const std::stop_token& stop) {
  if (!(query.share >= 0 && query.share < 1)) throw Error("the share must be from 0 to under 1");
  return Search(window, *policy, query, stop).run();
}

}  // namespace sluice::sim
