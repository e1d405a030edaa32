#pragma once

// The two ends of resources/lua/ledger/batch.lua.

#include "redis/client.hpp"
#include "redis/ledger/mirror.hpp"

namespace sluice::redis {

/// Who decides a replica's requests. The script knows these by their numbers.
enum class Stance : std::uint8_t {
  Together,  ///< the store
  Alone,     ///< the replica itself, which may have spent what the store has not heard of
  Fenced,    ///< nobody: it has reported everything, and waits for those that are still alone
};

struct BatchHeader {
  std::uint64_t session = 0;  ///< this process's; like `holder`, it fits a double
  std::int64_t number = 0;    ///< counts up by one, which is how the store knows a repeat
  bool isJoining = false;     ///< the store need not remember the batch before
  std::uint64_t holder = 0;
  Stance stance = Stance::Together;
  Duration lease{};  ///< zero to leave
  Time at{};         ///< the epoch stands for the store's own clock
  std::int64_t scanCount = 0;
  std::string cursor = "0";
};

/// What the store made of a batch.
struct Receipt {
  enum class Status : std::uint8_t {
    Applied,
    Lapsed,     ///< applied, but what this replica held had been given to others
    Forgotten,  ///< not applied: the store has lost earlier batches
  };

  Status status = Status::Applied;
  Time at{};
  std::int64_t replicas = 0;
  std::int64_t othersAlone = 0;
  std::int64_t othersFenced = 0;
  std::int64_t created = 0;  ///< subjects new to the store
  std::vector<Line> lines;   ///< for each Line posting, all but its book and `used`
  std::vector<std::pair<AccountName, std::int64_t>> inUse;  ///< afterwards
  std::optional<std::string> cursor;                        ///< if it scanned
  std::vector<AccountName> found;
};

/// Postings that go to the store in one call. The call never changes, so it can be sent again.
class Batch {
public:
  /// Takes from the front of `queue` as much as one call can carry.
  Batch(BatchHeader header, std::string_view key, std::deque<Posting>& queue, const Mirror& mirror);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  const Call& call() const { return call_; }
  std::vector<Posting>& postings() { return postings_; }

  /// Nothing if the reply is not one that the script gives to this batch.
  std::optional<Receipt> read(const Reply& reply) const;

private:
  void encode(const Mirror& mirror);

  BatchHeader header_;
  std::vector<Posting> postings_;
  std::vector<AccountName> accounts_;
  std::vector<Quota> quotas_;  ///< of each account
  std::vector<std::size_t> accountOfLine_;
  std::vector<double> numbers_;
  std::string sessionField_;
  Call call_;
};

}  // namespace sluice::redis
