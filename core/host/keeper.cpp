#include "host/keeper.hpp"

#include <fmt/format.h>

#include "host/log.hpp"

namespace sluice::host {

namespace {

/// With the write itself, a crash then loses under a second.
constexpr Duration kSaveEvery = 500ms;

}  // namespace

Keeper::Keeper(net::Loop& loop, admin::Worker& home, admin::Monitor& monitor,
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
      balances = engine.balances(/*calendarOnly=*/true, std::exchange(savedUpTo_, now), now);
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
  try {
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
