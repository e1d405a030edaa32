#include "redis/ledger/core.hpp"

#include <random>
#include <utility>

#include "redis/blocking_client.hpp"

namespace sluice::redis {
namespace {

using Kind = Posting::Kind;

/// Between renewals of the lease, steps of the scan, and tries of a store that is away.
constexpr Duration kTick = 250ms;

/// A call is given up after this, or the timeout if that is longer. Requests do not wait for it.
constexpr Duration kCallPatience = 700ms;

/// With a call's patience, time for every other replica to find the store again.
constexpr Duration kGrace = kTick + 50ms;

/// Between calls during the grace and at the fence, where requests wait for about three of these.
constexpr Duration kRejoinPoll = 10ms;

/// Less than this is the reply's travel rather than a difference of clocks.
constexpr Duration kClockTolerance = 50ms;

constexpr std::int64_t kFieldsPerTick = 256;

bool isPartOfReservation(const Posting& posting) {
  return posting.opensReservation() || posting.kind == Kind::Line;
}

std::uint64_t randomName() {
  std::random_device random;
  return std::uniform_int_distribution<std::uint64_t>(1, std::uint64_t{1} << 52)(random);
}

}  // namespace

RedisLedger::Core::Core(RedisLedger& owner, net::Loop& loop, const Target& target,
                        const LedgerOptions& given)
    : options(given),
      mirror(options.maxSubjects),
      owner_(owner),
      loop_(loop),
      client_(loop, target),
      key_(target.key("ledger")),
      header_{.session = randomName(),
              .isJoining = true,
              .holder = randomName(),
              .lease = options.lease},
      replicas_(options.replicas),
      ticker_(loop, [this] { tick(); }),
      silence_(loop, [this] { checkSilence(); }),
      poll_(loop, [this] { sendNext(); }) {
  if (!options.onCallersClock) ticker_.ringBy(loop_.now());
}

Time RedisLedger::Core::note(Time now) {
  latest_ = now;
  return now + offset_;
}

Time RedisLedger::Core::storeNow() const {
  return options.onCallersClock ? latest_ : loop_.now() + offset_;
}

void RedisLedger::Core::hold(const AccountName& account, std::int64_t amount) {
  if ((holdings_[account] += amount) <= 0) holdings_.erase(account);
}

void RedisLedger::Core::reserve(Reservation& reservation) {
  const auto lines = std::ranges::count(reservation.lines, false, &Line::taken);
  if (lines == 0) return answers.push_back(&reservation);
  if (fencedUntil_) return fenced_.push_back(&reservation);
  if (fallback) return reserveAlone(reservation);
  post({.kind = reservation.mayDispatch ? Kind::Dispatch : Kind::Reserve,
        .amount = lines,
        .time = options.onCallersClock ? loop_.now() : latest_,
        .reservation = &reservation});
  for (const Line& line : reservation.lines) {
    if (line.taken) continue;
    queue_.push_back({.kind = Kind::Line,
                      .account = {folioOf(*line.book).id, line.subject},
                      .amount = line.need,
                      .role = line.role,
                      .isHeld = isHeld(line.book->name.unit)});
  }
}

void RedisLedger::Core::reserveAlone(Reservation& reservation) {
  answers.push_back(&reservation);
  const OnFailure policy = outage ? options.onFailure : OnFailure::Local;
  std::vector<const Line*> open;
  std::vector<Folio*> folios;
  for (const Line& line : reservation.lines) {
    if (line.taken) continue;
    if (policy == OnFailure::Deny && line.role != Role::Shadow) reservation.unavailable = true;
    open.push_back(&line);
    folios.push_back(&folioOf(*line.book));
  }
  if (reservation.unavailable) return;
  fallback->reserve(reservation, folios, policy == OnFailure::Allow, storeNow());
  for (std::size_t i = 0; i < open.size(); ++i) {
    const Line& line = *open[i];
    if (line.taken && isHeld(line.book->name.unit)) hold({folios[i]->id, line.subject}, line.need);
  }
}

void RedisLedger::Core::charge(Line& line) {
  Folio& folio = folioOf(*line.book);
  const Posting excess{.kind = Kind::Charge,
                       .account = {folio.id, line.subject},
                       .amount = line.used - line.need,
                       .isHeld = isHeld(line.book->name.unit)};
  if (fallback) {
    fallback->charge(folio, line.subject, excess.amount, storeNow());
  } else {
    post(excess);
  }
  if (excess.isHeld) hold(excess.account, excess.amount);
  line.need = line.used;
}

void RedisLedger::Core::refund(const Line& line, std::int64_t amount) {
  Folio& folio = folioOf(*line.book);
  const Posting back{.kind = Kind::Refund,
                     .account = {folio.id, line.subject},
                     .amount = amount,
                     .time = Fallback::instantOf(line),
                     .isHeld = isHeld(line.book->name.unit)};
  if (!fallback || !fallback->refund(folio, line, amount, storeNow())) post(back);
  if (back.isHeld) hold(back.account, -amount);
}

/// It goes once the loop has done what else is ready, so that those requests share the call.
void RedisLedger::Core::post(const Posting& posting) {
  queue_.push_back(posting);
  if (batch_ || std::exchange(*flushPosted_, true)) return;
  loop_.post([this, posted = std::weak_ptr(flushPosted_)] {
    if (posted.expired()) return;
    *flushPosted_ = false;
    flush();
  });
}

bool RedisLedger::Core::awaits(BookId book) const {
  return std::ranges::any_of(queue_, [book](const Posting& posting) {
    return posting.account.book == book && posting.kind != Kind::Look;
  });
}

void RedisLedger::Core::tick() {
  ticker_.ringBy(loop_.now() + std::min(kTick, options.lease / 4));
  if (outage) {
    if (!isSending_) send();
    return;
  }
  scanDue_ = std::max(scanDue_, kFieldsPerTick);
  mirror.lookAtBooks(kFieldsPerTick, queue_);
  flush();
}

void RedisLedger::Core::flush() {
  if (!queue_.empty() || scanDue_ >= kFieldsPerTick) sendNext();
}

void RedisLedger::Core::sendNext() {
  if (batch_ || isLeaving_) return;
  makeBatch();
  const auto& postings = batch_->postings();
  const auto first = std::ranges::find_if(postings, &Posting::opensReservation);
  const Time now = loop_.now();
  // The timeout runs from the request's arrival, but the store always gets some of it.
  silentAt_ = std::max((first == postings.end() ? now : first->time) + options.timeout,
                       now + options.timeout / 5);
  silence_.ringBy(silentAt_);
  send();
}

void RedisLedger::Core::makeBatch() {
  ++header_.number;
  header_.stance = stance();
  header_.at = options.onCallersClock ? latest_ : Time{};
  header_.scanCount = scanDue_ >= kFieldsPerTick && !isLeaving_ ? kFieldsPerTick : 0;
  scanDue_ -= header_.scanCount;
  batch_.emplace(header_, key_, queue_, mirror);
  header_.isJoining = false;
}

void RedisLedger::Core::send() {
  isSending_ = true;
  client_.run(batch_->call(), loop_.now() + std::max(kCallPatience, options.timeout),
              [this](const Reply& reply) {
                isSending_ = false;
                onReply(reply);
                flush();
              });
}

void RedisLedger::Core::checkSilence() {
  if (loop_.now() < silentAt_) return silence_.ringBy(silentAt_);
  fail("it did not answer in time");
}

void RedisLedger::Core::onReply(const Reply& reply) {
  if (!reply.ok()) return fail(reply.text);
  const std::optional<Receipt> receipt = batch_->read(reply);
  if (!receipt) return fail("its reply cannot be read");
  silentAt_ = kNever;
  const bool isLate = std::exchange(outage, std::nullopt).has_value();

  if (receipt->status == Receipt::Status::Forgotten) {
    goAlone();
    reseed(batch_->postings());
  } else {
    take(*receipt, isLate);
    if (!isLate) learn(*receipt);
  }
  batch_.reset();

  if (isLate || receipt->status != Receipt::Status::Applied) {
    goAlone();
    report();
    graceUntil_ = loop_.now() + std::max(kCallPatience, options.timeout) + kGrace;
  } else if (fallback) {
    rejoin(*receipt);
  }
  if (fallback) poll_.ringBy(loop_.now() + kRejoinPoll);
  announce(isLate);
}

/// A late receipt is for requests that were decided without it, so what it took goes back.
void RedisLedger::Core::take(const Receipt& receipt, bool isLate) {
  auto answer = receipt.lines.begin();
  for (const Posting& posting : batch_->postings()) {
    if (isLate && posting.kind == Kind::Line) {
      const Line& line = *answer++;
      if (!line.taken || posting.isHeld) continue;
      queue_.push_back({Kind::Refund, {posting.account.book, line.subject}, line.need, receipt.at});
    } else if (posting.reservation != nullptr) {
      for (Line& line : posting.reservation->lines) {
        if (line.taken) continue;
        const Line asked = std::exchange(line, *answer++);
        line.book = asked.book;
        line.used = asked.used;
        if (line.taken && isHeld(line.book->name.unit)) {
          hold({folioOf(*line.book).id, line.subject}, line.need);
        }
      }
      answers.push_back(posting.reservation);
    }
  }
}

void RedisLedger::Core::learn(const Receipt& receipt) {
  const Duration offset = receipt.at - loop_.now();
  if (!options.onCallersClock && !fallback &&
      std::chrono::abs(offset - offset_) > kClockTolerance) {
    offset_ = offset;
  }
  if (!fallback) replicas_ = receipt.replicas;
  const Time now = storeNow();
  for (const auto& [account, inUse] : receipt.inUse) mirror.learn(account, inUse, now);

  // Each idle account that is found earns more looks, which keeps such accounts to about a third of
  // the hash and costs little while there are none.
  const auto looks = std::ranges::count(batch_->postings(), Kind::Look, &Posting::kind);
  const auto idle = std::ranges::count_if(receipt.inUse, [](const auto& account) {
    return account.first.subject != kEveryone && account.second == 0;
  });
  if (!options.onCallersClock) scanDue_ += receipt.created / 4 + 3 * std::min(looks, idle);
  if (!receipt.cursor) return;
  header_.cursor = *receipt.cursor;
  for (const AccountName& account : receipt.found) queue_.push_back({.account = account});
  if (header_.cursor == "0") {
    scanDue_ = 0;
    mirror.lookAtHeld(queue_, now);
  }
}

void RedisLedger::Core::announce(bool outageChanged) {
  if (outageChanged && owner_.onOutage) owner_.onOutage();
  if (!answers.empty() && owner_.onAnswers) owner_.onAnswers();
}

void RedisLedger::Core::fail(const std::string& cause) {
  silentAt_ = kNever;
  const bool isNew = !outage;
  outage = {isNew ? loop_.now() : outage->since, cause};
  goAlone();
  announce(isNew);
}

/// Answers every request that waits for the store.
void RedisLedger::Core::goAlone() {
  if (fallback) return releaseFenced();
  fallback.emplace(mirror, holdings_, replicas_, options.lease, storeNow());
  const auto answerAlone = [this](Posting& posting) {
    if (posting.reservation != nullptr) reserveAlone(*std::exchange(posting.reservation, nullptr));
  };
  if (batch_) std::ranges::for_each(batch_->postings(), answerAlone);
  std::ranges::for_each(queue_, answerAlone);
  std::erase_if(queue_, isPartOfReservation);
}

void RedisLedger::Core::reseed(const std::vector<Posting>& refused) {
  std::vector<Posting> postings = mirror.reseeding(storeNow());
  std::ranges::remove_copy_if(refused, std::back_inserter(postings), isPartOfReservation);
  queue_.insert(queue_.begin(), postings.begin(), postings.end());
  header_.isJoining = true;
  header_.cursor = "0";
}

/// As a new holder it is rid of whatever the store thinks that it holds.
void RedisLedger::Core::report() {
  header_.holder = randomName();
  std::erase_if(queue_, [](const Posting& posting) { return posting.isHeld; });
  for (const auto& [account, amount] : holdings_) {
    queue_.push_front({.kind = Kind::Charge, .account = account, .amount = amount, .isHeld = true});
  }
  std::ranges::copy(fallback->report(storeNow()), std::back_inserter(queue_));
  scanDue_ = std::max(scanDue_, kFieldsPerTick);
}

void RedisLedger::Core::rejoin(const Receipt& receipt) {
  const Time now = loop_.now();
  if (!fencedUntil_) {
    // Once one replica's grace is over, all have had the time to find the store.
    if (now < graceUntil_ && receipt.othersFenced == 0) return;
    fencedUntil_ = now + options.timeout;
    report();
  } else if ((header_.stance == Stance::Fenced && receipt.othersAlone == 0) ||
             now >= *fencedUntil_) {
    report();
    fallback.reset();
    releaseFenced();
  }
}

void RedisLedger::Core::releaseFenced() {
  fencedUntil_.reset();
  for (Reservation* reservation : std::exchange(fenced_, {})) reserve(*reservation);
}

Stance RedisLedger::Core::stance() const {
  if (!fallback) return Stance::Together;
  const bool hasReported = std::ranges::count(queue_, Kind::Charge, &Posting::kind) == 0;
  return fencedUntil_ && hasReported ? Stance::Fenced : Stance::Alone;
}

void RedisLedger::Core::leave(BlockingClient& client) {
  isLeaving_ = true;
  const auto finishBatch = [&] { onReply(client.run(batch_->call(), kCallPatience)); };
  if (batch_) finishBatch();
  if (fallback && !batch_) report();
  while (!batch_ && header_.lease > 0s) {
    if (queue_.empty()) header_.lease = 0s;
    makeBatch();
    finishBatch();
  }
}

}  // namespace sluice::redis
