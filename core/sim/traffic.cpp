#include "sim/traffic.hpp"

#include <algorithm>
#include <utility>

#include <fmt/compile.h>

namespace sluice::sim {
namespace {

/// A rate that can change is looked at again at least this often.
constexpr Duration kRateStep = 250ms;
constexpr Duration kLongestGap = 24h;
constexpr Duration kHangUpWithin = 10s;
/// Between a worker's answer and its next request, and after a failure that stated no wait.
constexpr Duration kWorkerGap = 1ms;
constexpr Duration kWorkerRest = 1s;

}  // namespace

Traffic::Traffic(const Source& source, Scheduler& clock, Clients& clients,
                 const RunOptions& options)
    : source_(source),
      clock_(clock),
      clients_(clients),
      options_(options),
      random_(options.seed, "traffic " + source.name),
      alarm_(clock, [this] { tick(); }),
      call_{.request = source.request},
      ratedAt_(options.joinAt),
      untilNext_(random_.exponential()),
      workersWanted_(source.workers),
      inFlightSince_(clock.now()) {
  alarm_.ringBy(clock.now());
}

Tally Traffic::takeTally() {
  changeInFlight(0);
  return std::exchange(tally_, {});
}

double Traffic::rate() const {
  const Time now = clock_.now();
  const double base = heldRate_ ? *heldRate_ : source_.rateAt(now - options_.origin);
  return now < surgeUntil_ ? base + surgeRate_ : base;
}

void Traffic::surge(double extraRate, Time until) {
  surgeRate_ = extraRate;
  surgeUntil_ = until;
}

void Traffic::tick() {
  if (stopped_) return;
  const Time now = clock_.now();
  Time next = source_.workers > 0 ? hireWorkers(now) : sendRandom(now);
  next = std::min(next, sendScripted(now));
  const bool varies = !source_.ramps.empty() || !source_.spikes.empty() || source_.wave.depth > 0;
  if (varies || options_.interactive) next = std::min(next, now + kRateStep);
  alarm_.ringBy(next);
}

/// A Poisson process whose rate is constant from one tick to the next.
Time Traffic::sendRandom(Time now) {
  untilNext_ -= rate_ * toSeconds(now - ratedAt_);
  for (; untilNext_ <= 0; untilNext_ += random_.exponential()) {
    draw({});
    send(now);
  }
  rate_ = rate();
  ratedAt_ = now;
  if (rate_ <= 0) return kNever;
  return now + fromSeconds(std::min(untilNext_ / rate_, toSeconds(kLongestGap))) + 1us;
}

Time Traffic::sendScripted(Time now) {
  for (; nextScripted_ < source_.script.size(); ++nextScripted_) {
    const Scripted& scripted = source_.script[nextScripted_];
    if (options_.origin + scripted.at > now) return options_.origin + scripted.at;
    draw(scripted);
    send(now);
  }
  return kNever;
}

Time Traffic::hireWorkers(Time now) {
  const Time start = std::max(options_.origin + source_.workersStart, options_.joinAt);
  if (now < start) return start;
  for (; working_ < workersWanted_; ++working_) work(kWorkerGap);
  return kNever;
}

void Traffic::work(Duration delay) {
  draw({});
  clients_.start(call_, *this, delay);
}

void Traffic::draw(const Scripted& given) {
  Request& request = call_.request;
  const Request& usual = source_.request;
  request.inputTokens = given.input ? *given.input : random_.draw(source_.input);
  request.bodyBytes = 4 * request.inputTokens;
  request.maxOutput = given.maxOutput ? given.maxOutput : usual.maxOutput;
  request.model = given.model.empty() ? usual.model : given.model;
  const std::int64_t output = given.output ? *given.output : random_.draw(source_.output);
  call_.output = std::min(output, request.maxOutput.value_or(output));

  if (!given.user.empty()) {
    request.user = request.address = given.user;
  } else if (source_.users > 1) {
    request.user = fmt::format(FMT_COMPILE("{}-{}"), usual.user, 1 + random_.below(source_.users));
    request.address = request.user;
  } else {
    request.user = request.address = usual.user;
  }

  call_.habits = source_.habits;
  if (random_.chance(source_.hangUps)) {
    call_.habits = {.patience = 1ms + Duration(random_.below(kHangUpWithin.count()))};
  }
}

void Traffic::send(Time now) {
  if (now >= options_.joinAt) clients_.start(call_, *this);
}

void Traffic::changeInFlight(std::int64_t change) {
  const Time now = clock_.now();
  tally_.slotSeconds += static_cast<double>(gauges_.inFlight) * toSeconds(now - inFlightSince_);
  inFlightSince_ = now;
  gauges_.inFlight += change;
}

void Traffic::onSent(const Attempt& attempt) {
  ++tally_.offered;
  if (attempt.retry > 0) ++tally_.retries;
  ++gauges_.waiting;
}

void Traffic::onDecision(const Attempt&, const Decision& decision) {
  --gauges_.waiting;
  tally_.note(decision);
  if (decision.verdict == Verdict::Admitted) {
    changeInFlight(1);
    gauges_.reserved = {decision.decidedAt, decision.reserved.total()};
  } else if (decision.retryAfter) {
    gauges_.retryAfter = {decision.decidedAt, retryAfterSeconds(*decision.retryAfter).count()};
  }
}

void Traffic::onFirstToken(const Attempt& attempt) {
  tally_.firstToken.add(clock_.now() - attempt.sentAt);
}

void Traffic::onEnd(const Attempt& attempt) {
  const Time now = clock_.now();
  if (!attempt.decidedAt) {
    --gauges_.waiting;
    ++tally_.abandoned;
    ++tally_.queued;
  }
  if (const auto& settlement = attempt.settlement) {
    changeInFlight(-1);
    tally_.inputTokens += settlement->charged.input;
    tally_.outputTokens += settlement->charged.output;
    tally_.nanoUsd += settlement->nanoUsd.value_or(0);
    const std::int64_t unused = attempt.reservedTokens - settlement->charged.total();
    gauges_.refunded = {now, std::max<std::int64_t>(unused, 0)};
  }
  const bool gaveUp = attempt.status == 0;
  if (gaveUp && !attempt.firstToken) tally_.firstToken.add(now - attempt.sentAt);
  if (gaveUp || attempt.answered()) tally_.answer.add(now - attempt.sentAt);
  if (attempt.retryIn) return;

  ++(attempt.answered() ? tally_.answered : tally_.unanswered);
  if (source_.workers == 0) return;
  if (stopped_ || working_ > workersWanted_) {
    --working_;
  } else {
    work(attempt.answered() ? kWorkerGap : kWorkerGap + attempt.statedWait.value_or(kWorkerRest));
  }
}

}  // namespace sluice::sim
