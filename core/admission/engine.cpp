#include "admission/engine.hpp"

#include "admission/engine_core.hpp"
#include "admission/survey.hpp"

namespace sluice {

Engine::Engine(PolicyPtr policy, Ledger& ledger, Time now, std::uint64_t firstId)
    : core_(std::make_unique<Core>(std::move(policy), ledger, now, firstId)) {}

Engine::~Engine() = default;

void Engine::addObserver(Observer& observer) {
  core_->observers.push_back(&observer);
}

Ticket Engine::submit(const Request& request, Applicant& applicant, Time now) {
  Ticket ticket;
  core_->step(now, [&] { ticket = core_->submit(request, applicant); });
  return ticket;
}

void Engine::cancel(Ticket ticket, Time now) {
  core_->step(now, [&] { core_->cancel(ticket); });
}

void Engine::progress(Ticket ticket, std::int64_t outputTokens, Time now) {
  core_->step(now, [&] { core_->progress(ticket, outputTokens); });
}

void Engine::settle(Ticket ticket, const Outcome& outcome, Time now) {
  core_->step(now, [&] { core_->settle(ticket, outcome); });
}

void Engine::advance(Time now) {
  core_->step(now, [] {});
}

Time Engine::nextDeadline() const {
  return core_->nextDeadline();
}

void Engine::setPolicy(PolicyPtr policy, Time now) {
  core_->step(now, [&] { core_->setPolicy(std::move(policy)); });
}

const PolicyPtr& Engine::policy() const {
  return core_->rulebook.policy();
}

void Engine::drain(Time now) {
  core_->step(now, [&] { core_->drain(); });
}

std::size_t Engine::openRequests() const {
  return core_->flights.inUse();
}

EngineStatus Engine::status(Time now) {
  advance(now);
  return survey(core_->rulebook, core_->ledger, core_->flights, core_->room, core_->now());
}

std::vector<BookBalances> Engine::lastingBalances(Time since, Time now) {
  advance(now);
  const auto lasts = [](const Quota& quota) {
    return quota.algorithm == Algorithm::Calendar || quota.period > 1h;
  };
  std::vector<BookBalances> books;
  core_->rulebook.forEachBook([&](const Book& book) {
    if (isHeld(book.name.unit) || (!lasts(book.quota) && book.exceptions.empty())) return;
    std::vector<Balance> found = core_->ledger.balances(book, since, core_->now());
    std::erase_if(found, [&](const Balance& one) { return !lasts(book.quotaOf(one.subject)); });
    if (!found.empty()) books.push_back({book.name, std::move(found)});
  });
  return books;
}

void Engine::restore(const std::vector<BookBalances>& books, Time now) {
  core_->step(now, [&] {
    for (const auto& [name, balances] : books) {
      const Book* book = core_->rulebook.find(name);
      if (book == nullptr || isHeld(name.unit)) continue;
      for (const Balance& balance : balances) core_->ledger.restore(*book, balance, core_->now());
    }
  });
}

}  // namespace sluice
