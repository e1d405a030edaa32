#include "redis/ledger/batch.hpp"

#include <bit>
#include <cstring>

namespace sluice::embedded {
std::string_view ledgerLua();
}

namespace sluice::redis {
namespace {

static_assert(std::endian::native == std::endian::little, "the script reads our bytes as they are");

/// A posting takes up to 11 numbers, and Lua unpacks at most 8,000. It also keeps a call to about
/// two milliseconds of the store's time.
constexpr std::size_t kMaxPostings = 640;

constexpr std::int64_t kMovedAccount = -1;
enum class Passage : std::uint8_t { Refused, Passed, Dispatched };

template <class T>
std::string_view bytesOf(const T* first, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(first), count * sizeof(T)};
}

template <class T>
std::vector<T> arrayIn(std::string_view bytes) {
  std::vector<T> items(bytes.size() / sizeof(T));
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
  return items;
}

template <class... Integers>
void append(std::vector<double>& numbers, Integers... values) {
  (numbers.push_back(static_cast<double>(values)), ...);
}

std::int64_t microsOf(Time time) {
  return time.time_since_epoch().count();
}

/// Gives zeros past the end, and remembers that it has.
class NumberReader {
public:
  explicit NumberReader(std::string_view bytes) : numbers_(arrayIn<double>(bytes)) {}

  std::int64_t next() {
    return read_++ < numbers_.size() ? static_cast<std::int64_t>(numbers_[read_ - 1]) : 0;
  }
  bool endsHere() const { return read_ == numbers_.size(); }

private:
  std::vector<double> numbers_;
  std::size_t read_ = 0;
};

void readLines(NumberReader& numbers, std::span<const Posting> asked, Receipt& receipt) {
  for (const Posting& posting : asked) {
    Line& line = receipt.lines.emplace_back(Line{.subject = posting.account.subject,
                                                 .role = posting.role,
                                                 .need = posting.amount,
                                                 .had = numbers.next()});
    if (!line.fits()) line.wait = Duration(numbers.next());
  }
  const auto passage = static_cast<Passage>(numbers.next());
  for (Line& line : std::span(receipt.lines).last(asked.size())) {
    line.taken = line.fits() &&
                 passage >= (line.role == Role::Queue ? Passage::Dispatched : Passage::Passed);
    if (line.taken) line.takenAt = receipt.at;
    line.untilWhole = Duration(numbers.next());
  }
}

/// Of a token bucket the script gives the part of a token that has dripped in, not the time.
void workOutBucket(Line& line, const Quota& quota) {
  if (quota.algorithm != Algorithm::TokenBucket) return;
  const Tally tally{&quota, quota.size - line.had + (line.taken ? line.need : 0),
                    line.untilWhole.count()};
  line.untilWhole = tally.used > 0 ? TokenBucket::waitFor(tally, 0, line.takenAt) : Duration();
}

}  // namespace

Batch::Batch(BatchHeader header, std::string_view key, std::deque<Posting>& queue,
             const Mirror& mirror)
    : header_(std::move(header)), sessionField_("r") {
  auto end = queue.begin();
  while (end != queue.end()) {
    const auto after = end + 1 + (end->opensReservation() ? end->amount : 0);
    if (end != queue.begin() && static_cast<std::size_t>(after - queue.begin()) > kMaxPostings)
      break;
    end = after;
  }
  postings_.assign(queue.begin(), end);
  queue.erase(queue.begin(), end);
  encode(mirror);

  static const Script script(embedded::ledgerLua());
  sessionField_ += bytesOf(&header_.session);
  call_ = {&script,
           key,
           {bytesOf(numbers_.data(), numbers_.size()), header_.cursor, "head", sessionField_}};
  for (const AccountName& account : accounts_) call_.arguments.push_back(bytesOf(&account));
}

void Batch::encode(const Mirror& mirror) {
  // Lua counts from 1, which leaves 0 for the quota of a book that this replica does not use.
  std::vector<double> quotas;
  std::vector<double> quotaOfAccount;
  // The tenants of a plan have the same quotas, and each is sent once.
  boost::unordered_flat_map<std::array<std::int64_t, 6>, std::size_t> quotaNumbers;
  const auto numberOfQuota = [&](const AccountName& name) -> std::size_t {
    const Folio* folio = mirror.find(name.book);
    const Quota& quota = quotas_.emplace_back(folio ? folio->book.quotaOf(name.subject) : Quota());
    if (folio == nullptr) return 0;
    const bool isBounded = !folio->book.exceptions.contains(name.subject);
    const std::array<std::int64_t, 6> terms{
        static_cast<std::int64_t>(quota.algorithm),
        quota.amount,
        quota.period.count(),
        quota.size,
        microsOf(folio->book.changedAt),
        isBounded ? static_cast<std::int64_t>(mirror.maxSubjects()) : 0};
    const auto [entry, isNew] = quotaNumbers.try_emplace(terms, quotaNumbers.size() + 1);
    if (isNew) quotas.insert(quotas.end(), terms.begin(), terms.end());
    return entry->second;
  };
  boost::unordered_flat_map<AccountName, std::size_t> accountNumbers(postings_.size());
  const auto numberOfAccount = [&](const AccountName& name) {
    const auto [entry, isNew] = accountNumbers.try_emplace(name, accounts_.size() + 1);
    if (isNew) {
      accounts_.push_back(name);
      append(quotaOfAccount, numberOfQuota(name));
    }
    return entry->second;
  };

  std::vector<double> steps;
  for (const Posting& posting : postings_) {
    const auto kind = static_cast<int>(posting.kind);
    if (posting.opensReservation()) {
      append(steps, kind, posting.amount);
      continue;
    }
    const std::size_t account = numberOfAccount(posting.account);
    const bool hasQuota = quotaOfAccount[account - 1] != 0;
    if (posting.kind == Posting::Kind::Line) {
      append(steps, account, static_cast<int>(posting.role), posting.amount);
      accountOfLine_.push_back(account - 1);
    } else if (posting.kind == Posting::Kind::Refund ||
               (posting.kind != Posting::Kind::Look && hasQuota)) {
      append(steps, kind, account, posting.amount, microsOf(posting.time));
    }
  }

  append(numbers_, header_.session, header_.number, header_.isJoining, header_.holder,
         static_cast<int>(header_.stance), header_.lease.count(), microsOf(header_.at),
         header_.scanCount, quotaNumbers.size());
  for (const auto* part : {&quotas, &quotaOfAccount, &steps}) {
    numbers_.insert(numbers_.end(), part->begin(), part->end());
  }
}

std::optional<Receipt> Batch::read(const Reply& reply) const {
  if (reply.items.empty()) return std::nullopt;
  NumberReader numbers(reply.items[0].text);
  Receipt receipt{.status = static_cast<Receipt::Status>(numbers.next()),
                  .at = Time(Duration(numbers.next())),
                  .replicas = numbers.next(),
                  .othersAlone = numbers.next(),
                  .othersFenced = numbers.next(),
                  .created = numbers.next()};
  if (receipt.status == Receipt::Status::Forgotten) return receipt;

  receipt.lines.reserve(accountOfLine_.size());
  for (std::size_t i = 0; i < postings_.size(); ++i) {
    if (!postings_[i].opensReservation()) continue;
    const auto lines = static_cast<std::size_t>(postings_[i].amount);
    readLines(numbers, std::span(postings_).subspan(i + 1, lines), receipt);
  }
  for (const AccountName& account : accounts_) receipt.inUse.emplace_back(account, numbers.next());
  if (!numbers.endsHere()) return std::nullopt;

  const auto isMoved = [](const auto& account) { return account.second == kMovedAccount; };
  for (std::size_t i = 0; i < receipt.lines.size(); ++i) {
    workOutBucket(receipt.lines[i], quotas_[accountOfLine_[i]]);
    if (isMoved(receipt.inUse[accountOfLine_[i]])) receipt.lines[i].subject = kEveryone;
  }
  std::erase_if(receipt.inUse, isMoved);
  if (reply.items.size() == 3) {
    receipt.cursor = reply.items[1].text;
    receipt.found = arrayIn<AccountName>(reply.items[2].text);
  }
  return receipt;
}

}  // namespace sluice::redis
