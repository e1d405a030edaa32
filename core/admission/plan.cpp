#include "admission/plan.hpp"

#include "admission/cost.hpp"
#include "base/hash.hpp"
#include "base/prefetch.hpp"

namespace sluice {
namespace {

Priority priorityOf(const Request& request, const Tenant& tenant) {
  Priority allowed = tenant.priority;
  if (const auto key = tenant.keys.find(request.key); key != tenant.keys.end()) {
    allowed = key->second.priority.value_or(allowed);
  }
  return std::max(allowed, request.priority.value_or(allowed));
}

bool lostItsKey(const Decision& decision, const Tenant& now) {
  if (!decision.policy) return false;
  const Tenant* before = decision.policy->tenant(now.name);
  const std::string& key = decision.request.key;
  return before && before->keys.contains(key) && !now.keys.contains(key);
}

Subject subjectOf(Per per, const Flight& flight) {
  switch (per) {
    case Per::Key: return stableHash(flight.decision.request.key);
    case Per::User: return flight.user;
    case Per::Ip: return stableHash(flight.decision.request.address);
    case Per::Global:
    case Per::Tenant: break;
  }
  return kEveryone;
}

/// What a request must have room for, and what it should hold if there is room. They differ by the
/// gateway's own guesses, which must never make a request too large.
struct Demand {
  Usage least;
  Usage wanted;
  bool outputIsEstimate = false;

  void fitInto(Unit unit, std::int64_t size, const std::optional<Price>& price) {
    if (countsRequests(unit)) return;
    if (wanted.input > least.input && amountOf(unit, {wanted.input, least.output}, price) > size) {
      wanted.input = least.input;
    }
    if (!outputIsEstimate) return;
    const std::int64_t each = amountOf(unit, {.output = 1}, price);
    if (each == 0) return;
    const std::int64_t room = size - amountOf(unit, {.input = wanted.input}, price);
    const std::int64_t most = std::min(std::max(size / 4, each), room);
    wanted.output = std::clamp<std::int64_t>(most / each, 0, wanted.output);
  }
};

Demand demandOf(const Request& request, const Model& model, const TenantState& state) {
  Demand demand;
  if (request.endpoint == Endpoint::Passed) return demand;
  demand.wanted.input = std::min(state.habits.expectedInput(request, model), kMaxTokens);
  demand.least.input = std::min(demand.wanted.input, request.inputTokens);
  if (request.endpoint == Endpoint::Embeddings) return demand;

  demand.outputIsEstimate = !request.maxOutput;
  const std::int64_t each =
      request.maxOutput ? *request.maxOutput : state.habits.outputEstimate(request, model);
  const std::int64_t choices = std::max<std::int64_t>(request.choices, 1);
  demand.wanted.output = std::min({each > kMaxTokens / choices ? kMaxTokens : each * choices,
                                   model.reserveOutput.value_or(kMaxTokens),
                                   state.tenant->reserveOutput.value_or(kMaxTokens)});
  if (request.maxOutput) demand.least.output = demand.wanted.output;
  return demand;
}

/// Puts each line that was already taken in the place of the new line for the same book.
void keepTaken(Flight& flight, const std::vector<Line>& earlier) {
  const auto planned = std::ssize(flight.lines);
  for (const Line& line : earlier) {
    if (!line.taken) continue;
    const auto end = flight.lines.begin() + planned;
    const auto same = std::find_if(flight.lines.begin(), end,
                                   [&](const Line& other) { return other.book == line.book; });
    if (same == end) {
      flight.lines.push_back(line);
    } else {
      *same = line;
    }
  }
}

/// Sets each line's need, unless some limit could never have room for it.
Reason size(Flight& flight) {
  Decision& decision = flight.decision;
  const std::optional<Price>& price = flight.model->price;
  Demand demand = demandOf(decision.request, *flight.model, *flight.tenant);
  decision.outputIsEstimate = demand.outputIsEstimate;

  Reason reason = Reason::None;
  double worstExcess = 0;
  for (std::size_t i = 0; i < decision.checks.size(); ++i) {
    if (flight.lines[i].role == Role::Shadow) continue;
    Check& check = decision.checks[i];
    const Unit unit = check.limit->unit;
    const std::int64_t size = check.quota.size;
    check.need = amountOf(unit, demand.least, price);
    const bool unpriced = unit == Unit::Usd && !price;
    if (!unpriced && size > 0 && check.need <= size) {
      demand.fitInto(unit, size, price);
      continue;
    }
    check.result = CheckResult::Refused;
    const double excess = static_cast<double>(check.need + 1) / static_cast<double>(size);
    if (reason != Reason::UnpricedModel && (unpriced || excess > worstExcess)) {
      reason = unpriced ? Reason::UnpricedModel : Reason::TooLarge;
      worstExcess = excess;
      decision.decisive = i;
    }
  }
  decision.reserved = reason == Reason::None ? demand.wanted : demand.least;
  if (reason != Reason::None) return reason;

  for (std::size_t i = 0; i < decision.checks.size(); ++i) {
    Line& line = flight.lines[i];
    const Check& check = decision.checks[i];
    // A shadow limit sees what it would if enforced, and changes nothing for the others.
    Demand own = demand;
    if (line.role == Role::Shadow) own.fitInto(check.limit->unit, check.quota.size, price);
    line.need = amountOf(check.limit->unit, own.wanted, price);
  }
  return reason;
}

Reason planAfresh(Flight& flight, const PolicyPtr& policy) {
  Decision& decision = flight.decision;
  const Request& request = decision.request;
  const Tenant* tenant = flight.tenant ? flight.tenant->tenant : nullptr;
  const bool shutOut = tenant == nullptr || tenant->suspended || lostItsKey(decision, *tenant);
  decision.policy = policy;
  decision.checks.clear();
  decision.decisive.reset();
  flight.lines.clear();
  flight.model = &policy->model(request.model);
  if (shutOut) return Reason::Suspended;

  decision.priority = priorityOf(request, *tenant);
  const std::vector<Rule>* rules = &flight.tenant->rules;
  if (const auto& users = flight.tenant->users; !users.empty()) {
    if (const auto user = users.find(request.user); user != users.end()) {
      if (user->second.blocked) return Reason::Suspended;
      rules = &user->second.rules;
    }
  }

  for (const Rule& rule : *rules) {
    prefetch(rule.limit, offsetof(Limit, quota));
    prefetch(rule.book);
  }
  for (const Rule& rule : *rules) {
    if (!rule.appliesTo(request, decision.priority)) continue;
    const Subject subject = subjectOf(rule.limit->per, flight);
    const Quota& quota = rule.book->quotaOf(subject);
    flight.lines.push_back({.book = rule.book, .subject = subject, .role = rule.role});
    decision.checks.push_back(
        {.limit = rule.limit, .quota = quota, .had = quota.size, .left = quota.size});
  }
  return size(flight);
}

}  // namespace

Reason plan(Flight& flight, const PolicyPtr& policy) {
  if (flight.lines.empty()) return planAfresh(flight, policy);
  const std::vector<Line> earlier = flight.lines;
  const Reason reason = planAfresh(flight, policy);
  keepTaken(flight, earlier);
  return reason;
}

void recordAnswer(Flight& flight) {
  for (std::size_t i = 0; i < flight.decision.checks.size(); ++i) {
    const Line& line = flight.lines[i];
    Check& check = flight.decision.checks[i];
    // What a shadow limit would have done was settled on arrival.
    if (check.result == CheckResult::WouldRefuse) continue;
    check.quota = line.book->quotaOf(line.subject);
    check.need = line.need;
    check.had = line.had;
    check.left = line.taken ? line.had - line.need : line.had;
    check.wait = line.wait;
    check.untilWhole = line.untilWhole;
    constexpr std::array ifShort = {CheckResult::Refused, CheckResult::Short,
                                    CheckResult::WouldRefuse};
    check.result = line.fits() ? CheckResult::Pass : ifShort[static_cast<std::size_t>(line.role)];
  }
}

}  // namespace sluice
