#pragma once

#include "redis/ledger/batch.hpp"
#include "redis/ledger/fallback.hpp"
#include "redis/redis_ledger.hpp"

namespace sluice::redis {

/// One batch is with the store at a time, and is sent again until it is answered: so whatever
/// happens to a connection, each posting is applied once.
///
/// When the store fails, has lost its data or has let this replica's lease run out, a Fallback
/// decides. Once the store answers, it is told what is held and what was spent; the Fallback goes
/// on for a grace, in which the other replicas do the same. Then all meet at a fence: each stops
/// deciding and reports once more, and the store decides again when none is left alone. Without the
/// fence, one replica would be given what another has spent of its share and not yet reported.
class RedisLedger::Core {
public:
  Core(RedisLedger& owner, net::Loop& loop, const Target& target, const LedgerOptions& options);

  /// Takes the Engine's time, and gives the store's.
  Time note(Time now);
  Folio& folioOf(const Book& book) { return mirror.open(book, offset_); }

  void reserve(Reservation& reservation);
  void charge(Line& line);
  void refund(const Line& line, std::int64_t amount);
  void post(const Posting& posting);
  void leave(BlockingClient& client);
  /// Whether a change to the book has yet to be sent.
  bool awaits(BookId book) const;
  bool isCaughtUp() const { return !fallback && !batch_ && queue_.empty(); }

  const LedgerOptions options;
  Mirror mirror;
  std::optional<Fallback> fallback;
  std::optional<Outage> outage;
  std::deque<Reservation*> answers;

private:
  Time storeNow() const;
  void hold(const AccountName& account, std::int64_t amount);
  void reserveAlone(Reservation& reservation);

  void tick();
  void flush();
  void sendNext();
  void makeBatch();
  void send();
  void checkSilence();
  void onReply(const Reply& reply);
  void take(const Receipt& receipt, bool isLate);
  void learn(const Receipt& receipt);
  void announce(bool outageChanged);

  void fail(const std::string& cause);
  void goAlone();
  void reseed(const std::vector<Posting>& refused);
  void report();
  void rejoin(const Receipt& receipt);
  void releaseFenced();
  Stance stance() const;

  RedisLedger& owner_;
  net::Loop& loop_;
  Client client_;
  std::string key_;
  BatchHeader header_;  ///< of the last batch
  std::deque<Posting> queue_;
  std::optional<Batch> batch_;  ///< until it is answered
  Holdings holdings_;
  std::int64_t replicas_;
  Time latest_{};      ///< that the Engine has passed in
  Duration offset_{};  ///< of the store's clock from the loop's
  Time silentAt_ = kNever;
  Time graceUntil_ = kNever;
  std::optional<Time> fencedUntil_;   ///< at the latest, in case another replica never comes
  std::vector<Reservation*> fenced_;  ///< what has been asked meanwhile
  std::int64_t scanDue_ = 0;          ///< fields
  bool isSending_ = false;
  bool isLeaving_ = false;
  std::shared_ptr<bool> flushPosted_ = std::make_shared<bool>(false);
  Alarm ticker_;
  Alarm silence_;
  Alarm poll_;
};

}  // namespace sluice::redis
