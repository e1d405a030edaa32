#include "storage/storage.hpp"

#include "base/file.hpp"
#include "base/instant.hpp"
#include "control/control.hpp"
#include "policy/config.hpp"
#include "storage/database.hpp"
#include "storage/file_size_cap.hpp"
#include "storage/state_directory.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/policy.hpp"

namespace sluice::storage {
namespace {

namespace fs = std::filesystem;
using telemetry::UsageRow;

const Time kMidMarch = parseInstant("2027-03-15T10:30:00Z");

UsageRow spend(Time at, const std::string& tenant, const std::string& model, std::int64_t usd) {
  return {at, tenant, model, 1, 0, 100, 10, 40, usd * kNanosPerUsd};
}

control::Command setWeight(int weight) {
  return {control::Patch{patchAt({"tenants", "acme", "weight"}, weight)}, "ops"};
}

/// The highest use that a book opens with, in the limit's unit, by "tenant/limit".
std::map<std::string, std::int64_t> opening(Storage& storage, const std::string& policy) {
  std::map<std::string, std::int64_t> used;
  for (const auto& [name, balances] : storage.openingBalances(*parsePolicy(policy), kMidMarch)) {
    for (const Balance& balance : balances) {
      std::int64_t& most = used[name.tenant + "/" + name.limit];
      most = std::max(most, balance.used / (name.unit == Unit::Usd ? kNanosPerUsd : 1));
    }
  }
  return used;
}
using Opening = std::map<std::string, std::int64_t>;

std::map<fs::path, std::string> contentsOf(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const auto& entry : fs::directory_iterator(folder)) files[entry] = readFile(entry);
  return files;
}

}  // namespace

TEST_CASE("revisions, the token and balances are there after a restart") {
  const test::TempDir temp;
  const fs::path directory = temp.path() / "state/a";
  const std::string policy = "tenants.acme.limits.daily = { per = 'user', tokens = '1M/day' }";
  const std::vector<BookBalances> books = {
      {{"acme", "daily", Unit::Tokens, Per::User}, {{7, 10, kMidMarch}, {~0ULL, 20, kMidMarch}}}};
  std::string token;
  std::vector<control::Revision> revisions;
  {
    Storage storage(directory);
    control::Control control(storage.policyStore());
    control.mergeFile(readConfig({policy, "a.toml"}).tree, "a.toml", kMidMarch);
    control.execute(setWeight(2), kMidMarch);
    revisions = control.revisions(10);
    token = storage.adminToken();
    storage.save({}, books, kMidMarch);
  }
  Storage storage(directory);
  control::Control control(storage.policyStore());
  CHECK(control.current()->policy->tenants.at("acme").weight == 2);
  CHECK(revisions.size() == 2);
  CHECK(control.revisions(10) == revisions);
  CHECK(control.revisions(10, 1).size() == 1);
  CHECK(storage.openingBalances(*control.current()->policy, kMidMarch).at(0).balances ==
        books[0].balances);
  CHECK(storage.adminToken() == token);
  CHECK(fs::status(directory / kAdminTokenFile).permissions() == fs::perms(0600));
  CHECK(fs::status(directory / "sluice.db-wal").permissions() == fs::perms(0600));
  CHECK(fs::status(directory).permissions() == fs::perms(0700));
}

TEST_CASE("a directory has one user at a time") {
  const test::TempDir temp;
  std::optional<Storage> first(temp.path());
  CHECK_THROWS_WITH(Storage(temp.path()), hasText("in use by another Sluice"));
  first.reset();
  CHECK_NOTHROW(Storage(temp.path()));
}

TEST_CASE("a directory that cannot be used is refused untouched") {
  const test::TempDir temp;
  std::string cause;
  SECTION("from a newer release") {
    Storage(temp.path()).adminToken();
    Database((temp.path() / "sluice.db").string()).runScript("PRAGMA user_version = 2");
    cause = "from a newer release";
  }
  SECTION("with some other file in the database's place") {
    temp.write("sluice.db", std::string(5000, 'x'));
    cause = "sluice.db: file is not a database";
  }
  const auto before = contentsOf(temp.path());
  CHECK_THROWS_WITH(Storage(temp.path()), hasText(cause));
  CHECK(contentsOf(temp.path()) == before);
  CHECK_THROWS_WITH(Storage(temp.path() / "sluice.db/state"), hasText("Not a directory"));
}

TEST_CASE("each config file and each upstream has its own default directory") {
  CHECK(defaultDirectoryForConfig("/etc/a/sluice.toml") !=
        defaultDirectoryForConfig("/etc/b/sluice.toml"));
  CHECK(defaultDirectoryForConfig("./a.toml") ==
        defaultDirectoryForConfig(fs::current_path() / "a.toml"));
  CHECK(defaultDirectoryForUpstream("http://gpu:8000") ==
        defaultDirectoryForUpstream("http://gpu:8000/v1/"));
  CHECK(defaultDirectoryForUpstream("http://gpu:8000") !=
        defaultDirectoryForUpstream("http://gpu:8001"));
}

TEST_CASE("usage adds up by hour, day and month") {
  Storage storage;
  const std::vector rows = {spend(kMidMarch - 24h, "a", "x", 1), spend(kMidMarch, "a", "x", 2),
                            spend(kMidMarch, "a", "y'; --", 4), spend(kMidMarch, "b", "x", 8)};
  storage.save(rows, {}, kMidMarch);
  storage.save(rows, {}, kMidMarch);
  const auto dollars = [&](const UsageQuery& query) {
    std::vector<std::int64_t> sums;
    for (const UsageRow& row : storage.usage(query)) sums.push_back(row.nanoUsd / kNanosPerUsd);
    return sums;
  };
  CHECK(dollars({.by = Grain::Day}) == std::vector<std::int64_t>{2, 12, 16});
  CHECK(dollars({.by = Grain::Hour, .from = kMidMarch, .tenant = "a", .perModel = true}) ==
        std::vector<std::int64_t>{4, 8});
  CHECK(dollars({.by = Grain::Hour, .to = kMidMarch - 1h}) == std::vector<std::int64_t>{2});
  CHECK(storage.usage({.by = Grain::Month}).at(0) == UsageRow{parseInstant("2027-03-01T00:00:00Z"),
                                                              "a", "", 6, 0, 600, 60, 240,
                                                              14 * kNanosPerUsd});
}

TEST_CASE("old hours and days are dropped, and no total is lost") {
  Storage storage;
  constexpr int days = 500;
  for (int day = 0; day < days; ++day) {
    const Time now = kMidMarch + day * 24h;
    storage.save(std::vector{spend(now, "a", "x", 1)}, {}, now);
  }
  CHECK(storage.usage({.by = Grain::Hour}).size() == 8);
  CHECK(storage.usage({.by = Grain::Day}).size() == 400);
  std::int64_t requests = 0;
  for (const UsageRow& month : storage.usage({.by = Grain::Month})) requests += month.requests;
  CHECK(requests == days);
}

TEST_CASE("a new budget starts from its period's recorded usage") {
  Storage storage;
  storage.save(
      std::vector{spend(kMidMarch - 20 * 24h, "acme", "big", 1),
                  spend(kMidMarch - 48h, "acme", "big", 2),
                  spend(kMidMarch - 5h, "acme", "small", 4),
                  spend(kMidMarch - 1h, "acme", "big", 8), spend(kMidMarch, "other", "big", 16)},
      {}, kMidMarch);
  CHECK(opening(storage, R"(
    limits.all = { usd = "100/month" }
    [tenants.acme.limits]
    month = { usd = "100/month" }
    day = { usd = "100/day" }
    shift = { usd = "100/8h", algorithm = "calendar" }
    big = { usd = "100/month", model = "b*" }
    tokens = { tokens = "1M/day", cached = "free" }
    bucket = { usd = "100/min" }
    each-user = { usd = "100/month", per = "user" }
    chat = { usd = "100/month", endpoint = "/v1/chat/completions" }
  )") == Opening{{"/all", 30},
                 {"acme/month", 14},
                 {"acme/day", 12},
                 {"acme/shift", 8},
                 {"acme/big", 10},
                 {"acme/tokens", 140}});
}

TEST_CASE("a budget is seeded when it comes into use, and never while it stays") {
  const test::TempDir temp;
  const std::string monthly = "tenants.acme.limits.budget.usd = '100/month'";
  std::optional<Storage> storage(temp.path());
  const auto record = [&](std::int64_t usd) {
    storage->save(std::vector{spend(kMidMarch, "acme", "x", usd)}, {}, kMidMarch);
  };
  record(5);
  CHECK(opening(*storage, monthly) == Opening{{"acme/budget", 5}});
  record(1);
  CHECK(opening(*storage, "tenants.acme.limits.budget.usd = '200/day'").empty());

  storage.emplace(temp.path());
  CHECK(opening(*storage, monthly) == Opening{{"acme/budget", 5}});
  CHECK(opening(*storage, "").empty());
  record(3);
  storage.emplace(temp.path());
  CHECK(opening(*storage, monthly) == Opening{{"acme/budget", 9}});
}

TEST_CASE("with the disk full edits fail with the cause, and usage waits for room") {
  const test::TempDir temp;
  std::optional<Storage> storage(temp.path());
  control::Control control(storage->policyStore());
  control.execute(setWeight(2), kMidMarch);
  control::Result refused;
  {
    const test::FileSizeCap full;
    refused = control.execute(setWeight(3), kMidMarch);
    for (int i = 0; i < 3; ++i) {
      storage->save(std::vector{spend(kMidMarch, "acme", "x", 1)}, {}, kMidMarch);
    }
  }
  CHECK(refused.status == control::Status::NotStored);
  CHECK_THAT(refused.message, hasText("sluice.db") && hasText("File too large"));
  CHECK_THAT(storage->fault(), hasText("File too large"));
  CHECK(control.current()->policy->tenants.at("acme").weight == 2);
  CHECK(storage->usage({}).at(0).requests == 3);

  storage->save({}, {}, kMidMarch);
  CHECK(storage->fault().empty());
  CHECK(control.execute(setWeight(4), kMidMarch).revision == 2);
  storage.emplace(temp.path());
  CHECK(storage->usage({}).at(0).requests == 3);
}

}  // namespace sluice::storage
