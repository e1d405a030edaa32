#include "limits/page.hpp"

namespace sluice {
namespace {

constexpr std::size_t kFirstSurveySize = 1024;

/// The rest between surveys, for each subject. It keeps them to about a thousandth of the time.
constexpr Duration kRestPerSubject = 20us;

double fractionLeft(const Account& account) {
  return static_cast<double>(account.available()) /
         static_cast<double>(std::max<std::int64_t>(account.quota().size, 1));
}

}  // namespace

std::int64_t leftOf(const Balance& balance, const Quota& quota, Time now) {
  Account saved(quota);
  const Time savedAt = std::min(balance.at, now);
  saved.advance(savedAt);
  saved.take(balance.used, savedAt);
  saved.advance(now);
  return saved.inUse();
}

Page::Page(const Book& book, std::size_t maxSubjects)
    : book_(book),
      maxSubjects_(maxSubjects),
      quotas_{book.quota},
      everyone_(quotas_.front()),
      surveyAtSize_(kFirstSurveySize) {}

Account* Page::find(Subject subject, Time now) {
  if (subject == kEveryone) return &current(everyone_, subject, now);
  const auto found = bySubject_.find(subject);
  return found == bySubject_.end() ? nullptr : &current(*found->second, subject, now);
}

Account& Page::findOrAdd(Subject& subject, Time now) {
  if (const auto found = bySubject_.find(subject); found != bySubject_.end()) return *found->second;

  const auto isFull = [&] { return bySubject_.size() >= maxSubjects_; };
  const auto tracked = std::ssize(bySubject_);
  if (isFull() ? now >= surveyedAt_ + kRestPerSubject * tracked
               : bySubject_.size() >= surveyAtSize_) {
    survey(now);
  }
  if (isFull() && !book_.exceptions.contains(subject)) {
    subject = kEveryone;
    return everyone_;
  }

  Account fresh(keep(book_.quotaOf(subject)));
  if (spare_.empty()) {
    if (!accounts_) accounts_ = std::make_unique<std::deque<Account>>();
    return *(bySubject_[subject] = &accounts_->emplace_back(std::move(fresh)));
  }
  Account* account = bySubject_[subject] = spare_.back();
  spare_.pop_back();
  return *account = std::move(fresh);
}

const Quota& Page::keep(const Quota& quota) {
  const auto found = std::find(quotas_.begin(), quotas_.end(), quota);
  if (found != quotas_.end()) return *found;
  // With one account, all but its own quota are history. An adaptive limit makes many.
  if (bySubject_.empty()) {
    quotas_.remove_if([&](const Quota& old) { return &old != &everyone_.quota(); });
  }
  return quotas_.emplace_front(quota);
}

void Page::survey(Time now) {
  surveyed_ = {};
  double leastLeft = 1;
  const auto lookAt = [&](Subject subject, Account& account) {
    if (current(account, subject, now).inUse() == 0) return false;
    ++surveyed_.subjects;
    if (account.available() < typicalNeed_) ++surveyed_.subjectsOut;
    if (const double left = fractionLeft(account); left < leastLeft) {
      leastLeft = left;
      surveyed_.subject = subject;
    }
    return true;
  };
  lookAt(kEveryone, everyone_);
  erase_if(bySubject_, [&](const auto& entry) {
    if (lookAt(entry.first, *entry.second)) return false;
    *entry.second = Account(everyone_.quota());  // frees its log
    spare_.push_back(entry.second);
    return true;
  });
  surveyedAt_ = now;
  surveyAtSize_ = std::max(kFirstSurveySize, 2 * bySubject_.size());
}

BookLevel Page::level(std::int64_t typicalNeed, Time now) {
  typicalNeed_ = typicalNeed;
  const auto rest = kRestPerSubject * std::ssize(bySubject_);
  if (bySubject_.size() < kFirstSurveySize || now >= surveyedAt_ + rest) survey(now);

  BookLevel level = surveyed_;
  level.available = level.size = book_.quotaOf(level.subject).size;
  if (const Account* emptiest = find(level.subject, now)) level.available = emptiest->available();
  return level;
}

std::vector<Balance> Page::balances(Time since, Time now) {
  std::vector<Balance> found;
  const auto add = [&](Subject subject, Account& account) {
    if (account.changedAt() < since || account.changedAt() == Time{}) return;
    found.push_back({subject, current(account, subject, now).inUse(), now});
  };
  add(kEveryone, everyone_);
  for (const auto& [subject, account] : bySubject_) add(subject, *account);
  return found;
}

bool Page::isWhole(Time now) {
  survey(now);
  return surveyed_.subjects == 0;
}

}  // namespace sluice
