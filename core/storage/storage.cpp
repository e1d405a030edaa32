#include "storage/storage.hpp"

#include "base/error.hpp"
#include "storage/budget_seeds.hpp"
#include "storage/checkpoints.hpp"
#include "storage/revision_store.hpp"
#include "storage/schema.hpp"
#include "storage/state_directory.hpp"

namespace sluice::storage {
namespace {

/// The book of each rate that is counting, with its limit.
std::map<BookName, const Limit*> rateBooksOf(const Policy& policy) {
  std::map<BookName, const Limit*> books;
  const auto add = [&books](const std::string& tenant, const std::vector<Limit>& limits) {
    for (const Limit& limit : limits) {
      if (isHeld(limit.unit) || limit.mode == Mode::Off) continue;
      books.try_emplace({tenant, limit.name, limit.unit, limit.per}, &limit);
    }
  };
  add("", policy.limits);
  for (const auto& [name, tenant] : policy.tenants) {
    add(name, tenant.limits);
    for (const auto& [id, user] : tenant.users) add(name, user.limits);
  }
  return books;
}

}  // namespace

class Storage::Core {
public:
  explicit Core(std::unique_ptr<StateDirectory> held)
      : directory(std::move(held)),
        database(openDatabase(directory ? directory->path() / "sluice.db" : "")) {}

  std::unique_ptr<StateDirectory> directory;  ///< null in memory
  Database database;
  RevisionStore revisions{database};
  UsageHistory history{database};
  Checkpoints checkpoints{database};
  bool hasRestored = false;
  Time prunedAt{};
  Duration longestPeriod{};  ///< of the limits that are not calendar ones
};

Storage::Storage() : core_(std::make_unique<Core>(nullptr)) {}

Storage::Storage(const std::filesystem::path& directory)
    : core_(std::make_unique<Core>(std::make_unique<StateDirectory>(directory))) {}

Storage::~Storage() = default;

control::Store& Storage::policyStore() {
  return core_->revisions;
}

std::string Storage::adminToken() {
  return core_->directory ? core_->directory->adminToken() : makeAdminToken();
}

void Storage::save(std::span<const telemetry::UsageRow> usage,
                   std::span<const BookBalances> balances, Time now) {
  Core& core = *core_;
  for (const telemetry::UsageRow& row : usage) core.history.add(row);
  for (const BookBalances& book : balances) core.checkpoints.set(book);
  if (!core.history.hasUnwritten() && !core.checkpoints.hasUnwritten() && fault().empty()) return;

  const bool prunes = now >= core.prunedAt + 1h;
  try {
    core.database.write([&] {
      if (prunes) {
        core.history.prune(now);
        core.checkpoints.prune(core.longestPeriod, now);
      }
      core.history.write();
      core.checkpoints.write();
      // With nothing else to write, this finds out whether the disk has room again.
      core.database.run("REPLACE INTO last_saved VALUES (1, ?)", now);
    });
  } catch (const Error&) {
    return;
  }
  core.history.markWritten();
  core.checkpoints.markWritten();
  if (prunes) core.prunedAt = now;
}

std::vector<BookBalances> Storage::openingBalances(const Policy& policy, Time now) {
  Core& core = *core_;
  BudgetSeeds seeds(core.history, now);
  std::vector<BookBalances> opening;
  std::set<BookName> open;
  for (const auto& [name, limit] : rateBooksOf(policy)) {
    open.insert(open.end(), name);
    if (limit->quota.algorithm != Algorithm::Calendar) {
      core.longestPeriod = std::max(core.longestPeriod, limit->quota.period);
    }
    const bool isNew = !core.checkpoints.isOpen(name);
    if (!isNew && core.hasRestored) continue;
    BookBalances book{name, core.checkpoints.read(name)};
    if (const std::int64_t used = isNew ? seeds.usedSoFar(name, *limit) : 0; used > 0) {
      // The seed is saved with the book's opening, since it is never worked out again.
      book.balances.push_back({kEveryone, used, now});
      core.checkpoints.set(book);
    }
    if (!book.balances.empty()) opening.push_back(std::move(book));
  }
  core.checkpoints.setOpen(std::move(open));
  core.hasRestored = true;
  return opening;
}

std::vector<telemetry::UsageRow> Storage::usage(const UsageQuery& query) {
  return core_->history.read(query);
}

const std::string& Storage::fault() const {
  return core_->database.fault();
}

}  // namespace sluice::storage
