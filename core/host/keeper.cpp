#include "host/keeper.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "host/log.hpp"

namespace sluice::host {

namespace {

/// With the write itself, a crash then loses under a second.
constexpr Duration kSaveEvery = 500ms;

bool sameBooks(const std::vector<Limit>& a, const std::vector<Limit>& b) {
  const auto book = [](const Limit& it) {
    return std::tie(it.name, it.unit, it.per, it.quota.algorithm, it.quota.period, it.mode);
  };
  return std::ranges::equal(a, b, {}, book, book);
}

bool sameBooks(const Policy& a, const Policy& b) {
  const auto sameOwn = [](const auto& x, const auto& y) {
    return x.first == y.first && sameBooks(x.second.limits, y.second.limits);
  };
  const auto sameTenant = [&](const auto& x, const auto& y) {
    return sameOwn(x, y) && std::ranges::equal(x.second.users, y.second.users, sameOwn);
  };
  return sameBooks(a.limits, b.limits) && std::ranges::equal(a.tenants, b.tenants, sameTenant);
}

}  // namespace

Keeper::Keeper(net::Loop& loop, net::Worker& home, admin::Monitor& monitor,
               storage::Storage& storage, std::function<void(const std::string&)> onFault)
    : loop_(loop),
      home_(home),
      monitor_(monitor),
      storage_(storage),
      onFault_(std::move(onFault)),
      savedUpTo_(monitor.now()) {
  monitor_.driver().call([&](Engine& engine, Time now) {
    engine.restore(storage_.openingBalances(*engine.policy(), now), now);
  });
  loop_.after(kSaveEvery, [this] { saveRegularly(); });
}

void Keeper::saveRegularly() {
  loop_.after(kSaveEvery, [this] { saveRegularly(); });
  save();
}

Time Keeper::save() {
  std::vector<telemetry::UsageRow> usage;
  std::vector<BookBalances> balances;
  home_.await([&] {
    monitor_.driver().call([&](Engine& engine, Time now) {
      usage = monitor_.telemetry().takeUsage();
      balances = engine.lastingBalances(std::exchange(savedUpTo_, now), now);
    });
  });
  storage_.save(usage, balances, savedUpTo_);
  if (storage_.fault() != fault_) {
    fault_ = storage_.fault();
    onFault_(fault_);
  }
  return savedUpTo_;
}

void Keeper::putInForce(const control::Current& current) {
  std::vector<BookBalances> opening;
  const PolicyPtr before = monitor_.driver().policy();
  try {
    // Most changes only move a value, and need not wait for the disk a second time.
    if (!sameBooks(*before, *current.policy))
      opening = storage_.openingBalances(*current.policy, save());
  } catch (const Error& error) {
    logWarning(fmt::format("new budgets start from zero: {}", error.what()));
  }
  home_.await([&] { monitor_.setPolicy(current.policy, current.revision, opening); });
}

std::vector<telemetry::UsageRow> Keeper::usage(const storage::UsageQuery& query) {
  save();
  return storage_.usage(query);
}

}  // namespace sluice::host
