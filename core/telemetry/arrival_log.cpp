#include "telemetry/arrival_log.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/hash.hpp"
#include "telemetry/client_text.hpp"

namespace sluice::telemetry {

namespace {

constexpr Duration kUsualSpan = 15min;
constexpr std::size_t kEnoughArrivals = 3000;

std::int32_t narrow(std::int64_t count) {
  return static_cast<std::int32_t>(
      std::min<std::int64_t>(count, std::numeric_limits<std::int32_t>::max()));
}

Time windowStart(const ArrivalView& view, Time now, std::optional<Duration> span) {
  Time from = now - span.value_or(kUsualSpan);
  Time first = now;
  std::size_t seen = 0;
  for (const auto& chunk : view.chunks | std::views::reverse) {
    for (const auto& entry : chunk->entries() | std::views::reverse) {
      if (!span && ++seen <= kEnoughArrivals) from = std::min(from, entry.at);
      first = std::min(first, entry.at);
    }
  }
  return std::max({from, view.from, first});
}

/// Whether the ledger was asked, so that a request's checks tell of balances.
bool metTheLedger(const ArrivalChunk::Entry& entry) {
  return entry.verdict != Verdict::Abandoned &&
         (entry.verdict != Verdict::Refused || statusOf(entry.reason) == 429);
}

/// Finds the balance that each subject had when the window first met it.
class OpeningBalances {
public:
  OpeningBalances(const std::vector<DrawnLimit>& limits, Time from) : from_(from) {
    for (const auto& limit : limits) {
      if (!isHeld(limit.book.unit)) books_[limit.id].limit = &limit;
    }
  }

  void see(const ArrivalChunk& chunk, const ArrivalChunk::Entry& entry) {
    if (!metTheLedger(entry)) return;
    for (const Draw& draw : chunk.draws(entry)) {
      const auto book = books_.find(draw.limit);
      if (book == books_.end()) continue;
      const DrawnLimit& limit = *book->second.limit;
      // A queueing limit is last looked at on dispatch, and a refusing one on arrival.
      const bool queues = limit.onExceed == OnExceed::Queue;
      const Time at = queues ? entry.decidedAt : entry.at;
      if (at < from_ || (queues && entry.verdict != Verdict::Admitted)) continue;
      const Balance balance{chunk.subject(entry, limit.book.per), draw.used, at};
      Balance& first = book->second.first.try_emplace(balance.subject, balance).first->second;
      if (std::pair(at, draw.used) < std::pair(first.at, first.used)) first = balance;
    }
  }

  std::vector<BookBalances> take() const {
    std::vector<BookBalances> books;
    for (const auto& [id, book] : books_) {
      std::vector<Balance> balances;
      for (const auto& [subject, balance] : book.first) {
        if (balance.used > 0) balances.push_back(balance);
      }
      if (!balances.empty()) books.push_back({book.limit->book, std::move(balances)});
    }
    return books;
  }

private:
  struct Opening {
    const DrawnLimit* limit = nullptr;
    boost::unordered_flat_map<Subject, Balance> first;
  };

  Time from_;
  boost::unordered_flat_map<std::uint32_t, Opening> books_;
};

}  // namespace

void ArrivalChunk::add(const Decision& decision, const Settlement* settlement, std::uint32_t tenant,
                       std::span<const std::uint32_t> limits, Time endedAt) {
  static const Settlement unsettled;
  const Settlement& end = settlement != nullptr ? *settlement : unsettled;
  const Request& request = decision.request;
  Entry entry{.at = decision.arrivedAt,
              .decidedAt = decision.verdict == Verdict::Queued ? endedAt : decision.decidedAt,
              .endedAt = endedAt,
              .firstToken = end.firstToken.value_or(kNever),
              .nanoUsd = end.nanoUsd.value_or(-1),
              .tenant = tenant,
              .input = narrow(request.inputTokens),
              .maxOutput = narrow(request.maxOutput.value_or(-1)),
              .choices = narrow(request.choices),
              .bodyBytes = narrow(request.bodyBytes),
              .reserved = narrow(decision.reserved.total()),
              .chargedInput = narrow(end.charged.input),
              .chargedOutput = narrow(end.charged.output),
              .chargedCached = narrow(end.charged.cachedInput),
              .chargedCacheWrite = narrow(end.charged.cacheWrite),
              .textStart = static_cast<std::uint32_t>(text_.size()),
              .drawStart = static_cast<std::uint32_t>(draws_.size()),
              .drawCount = static_cast<std::uint16_t>(limits.size()),
              .status = static_cast<std::int16_t>(end.status),
              .priority = request.priority,
              .endpoint = request.endpoint,
              .counted = request.counted,
              .verdict = decision.verdict,
              .reason = decision.reason,
              .ending = end.ending,
              .basis = end.basis,
              .isRetry = request.isRetry,
              .settled = settlement != nullptr};
  auto* nameEnd = entry.nameEnds.begin();
  for (const std::string* name : {&request.tenant, &request.key, &request.user, &request.address,
                                  &request.model, &request.upstream, &request.path}) {
    text_ += clipped(*name);
    *nameEnd++ = static_cast<std::uint16_t>(text_.size() - entry.textStart);
  }
  for (std::size_t i = 0; i < limits.size(); ++i) {
    const Check& check = decision.checks[i];
    draws_.push_back({limits[i], static_cast<float>(check.need), check.quota.size - check.had});
  }
  entries_.push_back(entry);
}

void ArrivalChunk::clear() {
  entries_.clear();
  text_.clear();
  draws_.clear();
}

std::string_view ArrivalChunk::name(const Entry& entry, Name which) const {
  const auto index = static_cast<std::size_t>(which);
  const std::size_t start = index == 0 ? 0 : entry.nameEnds[index - 1];
  return std::string_view(text_).substr(entry.textStart + start, entry.nameEnds[index] - start);
}

std::span<const Draw> ArrivalChunk::draws(const Entry& entry) const {
  return std::span(draws_).subspan(entry.drawStart, entry.drawCount);
}

Subject ArrivalChunk::subject(const Entry& entry, Per per) const {
  switch (per) {
    case Per::Key: return stableHash(name(entry, Name::Key));
    case Per::User: return stableHash(name(entry, Name::User));
    case Per::Ip: return stableHash(name(entry, Name::Address));
    default: return kEveryone;
  }
}

Arrival ArrivalChunk::unpack(const Entry& entry) const {
  const auto text = [&](Name which) { return std::string(name(entry, which)); };
  Arrival arrival{.at = entry.at,
                  .request = {.tenant = text(Name::Tenant),
                              .key = text(Name::Key),
                              .user = text(Name::User),
                              .address = text(Name::Address),
                              .model = text(Name::Model),
                              .upstream = text(Name::Upstream),
                              .endpoint = entry.endpoint,
                              .path = text(Name::Path),
                              .priority = entry.priority,
                              .inputTokens = entry.input,
                              .counted = entry.counted,
                              .choices = entry.choices,
                              .bodyBytes = entry.bodyBytes,
                              .isRetry = entry.isRetry},
                  .verdict = entry.verdict,
                  .reason = entry.reason,
                  .waited = entry.decidedAt - entry.at};
  if (entry.maxOutput >= 0) arrival.request.maxOutput = entry.maxOutput;
  if (!entry.settled) return arrival;
  Settlement& settlement = arrival.settlement.emplace(
      Settlement{.ending = entry.ending,
                 .status = entry.status,
                 .basis = entry.basis,
                 .charged = {entry.chargedInput, entry.chargedOutput, entry.chargedCached,
                             entry.chargedCacheWrite},
                 .at = entry.endedAt});
  if (entry.nanoUsd >= 0) settlement.nanoUsd = entry.nanoUsd;
  if (entry.firstToken != kNever) settlement.firstToken = entry.firstToken;
  return arrival;
}

// The tail is filled in place, where it stays in the cache, and is copied out at its exact size.
ArrivalChunk& ArrivalLog::tail() {
  if (tail_.entries().size() < ArrivalChunk::kCapacity) return tail_;
  if (full_.size() == kChunks) {
    from_ = full_.front()->entries().back().endedAt;
    full_.pop_front();
  }
  full_.push_back(std::make_shared<const ArrivalChunk>(tail_));
  tail_.clear();
  return tail_;
}

ArrivalView ArrivalLog::view() const {
  ArrivalView view{from_, {full_.begin(), full_.end()}};
  view.chunks.push_back(std::make_shared<const ArrivalChunk>(tail_));
  return view;
}

ArrivalWindow unpackWindow(const ArrivalView& view, const std::vector<DrawnLimit>& limits, Time now,
                           std::optional<Duration> span) {
  ArrivalWindow window{.from = windowStart(view, now, span), .to = now};
  OpeningBalances balances(limits, window.from);
  std::vector<std::pair<const ArrivalChunk*, const ArrivalChunk::Entry*>> chosen;
  for (const auto& chunk : view.chunks) {
    for (const auto& entry : chunk->entries()) {
      if (entry.endedAt < window.from) continue;
      chosen.emplace_back(chunk.get(), &entry);
      balances.see(*chunk, entry);
    }
  }
  std::ranges::stable_sort(chosen, {}, [](const auto& it) { return it.second->at; });
  window.arrivals.reserve(chosen.size());
  for (const auto& [chunk, entry] : chosen) window.arrivals.push_back(chunk->unpack(*entry));
  window.balances = balances.take();
  return window;
}

}  // namespace sluice::telemetry
