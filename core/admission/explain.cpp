#include "admission/explain.hpp"

#include <fmt/format.h>

#include "admission/cost.hpp"
#include "base/format.hpp"

namespace sluice {
namespace {

std::string holderOf(const Request& request, Per per) {
  switch (per) {
    case Per::Global: return "The gateway";
    case Per::Tenant: return request.tenant;
    case Per::Key: return request.key.empty() ? request.tenant : "Key " + request.key;
    case Per::User: return request.user.empty() ? request.tenant : request.user;
    case Per::Ip: break;
  }
  return request.address;
}

std::string perPeriod(Duration period) {
  constexpr std::array<std::pair<Duration, std::string_view>, 5> kWords = {
      {{1s, "second"}, {1min, "minute"}, {1h, "hour"}, {24h, "day"}, {kMonth, "month"}}};
  for (const auto& [length, word] : kWords) {
    if (period == length) return fmt::format("per {}", word);
  }
  return "per " + formatDuration(period);
}

/// "tokens per minute"
std::string supplyOf(const Check& check) {
  constexpr std::array<std::string_view, kCountOf<Unit>> kNouns = {
      "requests", "tokens", "input tokens", "output tokens", "budget", "slots", "tokens in flight"};
  const std::string_view noun = kNouns[indexOf(check.limit->unit)];
  if (isHeld(check.limit->unit)) return std::string(noun);
  return fmt::format("{} {}", noun, perPeriod(check.quota.period));
}

/// "1,900 (1,500 input + 400 max output)"
std::string needOf(const Decision& decision, const Check& check) {
  const Unit unit = check.limit->unit;
  std::string need = formatAmount(unit, check.need);
  const bool hasBoth = unit == Unit::Tokens || unit == Unit::TokensInFlight || unit == Unit::Usd;
  if (!hasBoth || decision.reserved.output == 0) return need;
  return fmt::format("{} ({} input + {} {} output)", need, formatCount(decision.reserved.input),
                     formatCount(decision.reserved.output),
                     decision.outputIsEstimate ? "estimated" : "max");
}

std::string whatToLower(const Decision& decision, const Check& check) {
  const Unit unit = check.limit->unit;
  const std::int64_t size = check.quota.size;
  const auto& price = decision.policy->model(decision.request.model).price;
  const std::int64_t forInput = amountOf(unit, {.input = decision.reserved.input}, price);
  const std::int64_t eachOutput = amountOf(unit, {.output = 1}, price);
  const std::int64_t choices = std::max<std::int64_t>(decision.request.choices, 1);
  if (const std::int64_t cap = eachOutput > 0 ? (size - forInput) / eachOutput / choices : 0;
      cap > 0) {
    return fmt::format("Lower the output cap to {} tokens{}.", formatCount(cap),
                       unit == Unit::OutputTokens ? "" : ", or shorten the input");
  }
  const std::int64_t eachInput = amountOf(unit, {.input = 1}, price);
  if (eachInput == 0) return "Ask for fewer choices.";
  const std::int64_t forOutput = amountOf(unit, {.output = decision.reserved.output}, price);
  if (forOutput < size) {
    return fmt::format("Shorten the input to {} tokens.",
                       formatCount((size - forOutput) / eachInput));
  }
  return fmt::format("Lower the input and the output cap to {} tokens together.",
                     formatCount(size / std::max(eachInput, eachOutput)));
}

std::string whoIsShutOut(const Decision& decision) {
  const Request& request = decision.request;
  const Tenant* tenant = decision.policy->tenant(request.tenant);
  if (!tenant) return request.tenant + " is no longer a tenant.";
  if (tenant->suspended) return request.tenant + " is suspended.";
  const User* user = tenant->user(request.user);
  if (user && user->blocked) return request.user + " is blocked.";
  return fmt::format("Key {} was revoked.", request.key);
}

std::string waitingFor(const Decision& decision) {
  const Check* check = decision.decisiveCheck();
  return check ? "the limit " + check->limit->name : "the upstream";
}

std::string retryAdvice(const Decision& decision) {
  return fmt::format("Nothing was charged; try again in {}.",
                     formatDuration(retryAfterSeconds(decision.retryAfter.value_or(1s))));
}

std::string queueParticulars(const Decision& decision) {
  const std::string maxWait =
      formatDuration(decision.policy->queue.lanes[indexOf(decision.priority)].maxWait);
  if (decision.reason == Reason::WaitTooLong && decision.expectedWait) {
    return fmt::format("It would have waited about {} for {}, and may wait {} at most. {}",
                       formatDuration(*decision.expectedWait), waitingFor(decision), maxWait,
                       retryAdvice(decision));
  }
  if (decision.waited() == 0s) {
    return fmt::format("It had to wait for {}. {}", waitingFor(decision), retryAdvice(decision));
  }
  return fmt::format("It waited {} for {}. {}", formatDuration(decision.waited()),
                     waitingFor(decision), retryAdvice(decision));
}

std::string notRefused(const Decision& decision) {
  switch (decision.verdict) {
    case Verdict::Queued: return fmt::format("It is waiting for {}.", waitingFor(decision));
    case Verdict::Abandoned: return "The client left before its turn.";
    default: break;
  }
  if (decision.waited() < 1ms || !decision.decisive) return "It was admitted.";
  return fmt::format("It was admitted after waiting {} for {}.", formatDuration(decision.waited()),
                     waitingFor(decision));
}

std::string whatWasReserved(const Decision& decision) {
  if (decision.verdict == Verdict::Abandoned) return "Nothing was charged.";
  if (decision.request.endpoint == Endpoint::Passed) return "It was passed on, and has no tokens.";
  return fmt::format("It reserved {} input and {} {} output tokens.{}",
                     formatCount(decision.reserved.input), formatCount(decision.reserved.output),
                     decision.outputIsEstimate ? "estimated" : "max",
                     decision.request.counted == Counted::AsFallback
                         ? " The upstream did not count its input in time, so it was counted here."
                         : "");
}

}  // namespace

std::string formatAmount(Unit unit, std::int64_t amount) {
  return unit == Unit::Usd ? formatUsd(amount) : formatCount(amount);
}

std::string formatRequestId(std::uint64_t id) {
  return fmt::format("req_{:016x}", id);
}

std::string headline(const Decision& decision) {
  const Check* check = decision.decisiveCheck();
  switch (decision.reason) {
    case Reason::None: return notRefused(decision);
    case Reason::RateLimit:
    case Reason::Budget:
    case Reason::Concurrency:
      return fmt::format("{} is out of {}.", holderOf(decision.request, check->limit->per),
                         supplyOf(*check));
    case Reason::QueueFull: return "The queue is full.";
    case Reason::WaitTooLong: return "Demand is high, and the wait would be too long.";
    case Reason::QueueTimeout: return "Demand is high, and its turn did not come in time.";
    case Reason::Displaced: return "The queue filled, and its place went to another request.";
    case Reason::TooLarge:
      return fmt::format("This request can never fit the limit {}.", check->limit->name);
    case Reason::Suspended: return whoIsShutOut(decision);
    case Reason::UnpricedModel:
      return fmt::format("The model \"{}\" has no price.", decision.request.model);
    case Reason::StoreUnavailable:
      return "The gateway cannot reach the store that keeps its limits.";
    case Reason::ShuttingDown: break;
  }
  return "The gateway is shutting down.";
}

std::string particulars(const Decision& decision) {
  const Check* check = decision.decisiveCheck();
  switch (decision.reason) {
    case Reason::None: return whatWasReserved(decision);
    case Reason::RateLimit:
    case Reason::Budget:
      return fmt::format("It needed {} of {} and had {}. It fits in {}.", needOf(decision, *check),
                         check->limit->name, formatAmount(check->limit->unit, check->had),
                         formatDuration(check->wait));
    case Reason::Concurrency:
      return fmt::format(
          "It needed {} of {}, and requests that are running or queued hold {} of its {}. Try "
          "again when one ends.",
          needOf(decision, *check), check->limit->name, formatCount(check->quota.size - check->had),
          formatCount(check->quota.size));
    case Reason::QueueFull:
    case Reason::WaitTooLong:
    case Reason::QueueTimeout:
    case Reason::Displaced: return queueParticulars(decision);
    case Reason::TooLarge:
      if (check->quota.size == 0) return "That limit is set to zero. Ask the operator to raise it.";
      return fmt::format(
          "It needs {}, and the limit holds {} at most. {}", needOf(decision, *check),
          formatAmount(check->limit->unit, check->quota.size), whatToLower(decision, *check));
    case Reason::Suspended: return "Ask the operator for access.";
    case Reason::UnpricedModel:
      return fmt::format(
          "It cannot be charged to the limit {}. Use another model, or ask the operator to price "
          "this one.",
          check->limit->name);
    case Reason::StoreUnavailable:
    case Reason::ShuttingDown: break;
  }
  return retryAdvice(decision);
}

}  // namespace sluice
