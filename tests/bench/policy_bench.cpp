// CPU time to load, edit and export a policy, at two sizes ten times apart; and the cost of saving
// and the size of a year's history.

#include <ctime>

#include <fmt/format.h>
#include <unistd.h>

#include "control/control.hpp"
#include "policy/config.hpp"
#include "policy/keys.hpp"
#include "policy/toml_text.hpp"
#include "storage/storage.hpp"

namespace sluice {
namespace {

namespace fs = std::filesystem;

constexpr Time kStart(1'800'000'000s);

std::string fileOf(int tenants) {
  std::string text = R"(version = 1
[plans.standard.limits]
user-rpm = { per = "user", requests = "30/min" }
user-tpm = { per = "user", tokens = "20k/min" }
)";
  for (int i = 0; i < tenants; ++i) {
    text += fmt::format(R"([tenants.tenant-{}]
plan = "standard"
keys.web = {{ sha256 = "{}" }}
limits.in-flight = {{ concurrency = {} }}
limits.budget = {{ usd = "500/month" }}
)",
                        i, sha256Hex(std::to_string(i)), 1 + i % 50);
  }
  return text;
}

void report(std::string_view work, int tenants, const std::function<void()>& run) {
  const std::clock_t start = std::clock();
  run();
  const double ms = 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  fmt::print("{:<24}{:>8}{:>10.1f}{:>12.1f}\n", work, tenants, ms, 1000 * ms / tenants);
}

void require(const control::Result& result) {
  if (result.status != control::Status::Done) throw Error("not done: " + result.message);
}

std::vector<telemetry::UsageRow> usageOf(int tenants, Time now) {
  std::vector<telemetry::UsageRow> rows;
  rows.reserve(static_cast<std::size_t>(tenants));
  for (int i = 0; i < tenants; ++i) {
    rows.push_back(
        {now, fmt::format("tenant-{}", i), "gpt-4o", 900, 9, 900'000, 90'000, 0, 3 * kNanosPerUsd});
  }
  return rows;
}

void timePolicy(int tenants, const fs::path& directory) {
  const std::string file = fileOf(tenants);
  storage::Storage storage(directory);
  control::Control control(storage.policyStore());
  const control::Patch edit{patchAt({"tenants", "tenant-7", "weight"}, 2)};
  const auto usage = usageOf(tenants, kStart);
  Config config;

  report("load the file", tenants, [&] { config = readConfig({file, "bench.toml"}); });
  report("first merge", tenants, [&] { require(control.mergeFile(config.tree, "file", kStart)); });
  storage.openingBalances(*control.current()->policy, kStart);
  storage.save(usage, {}, kStart);
  report("edit one field", tenants, [&] { require(control.execute({edit}, kStart)); });
  report("find new budgets", tenants,
         [&] { storage.openingBalances(*control.current()->policy, kStart); });
  report("undo", tenants, [&] { require(control.execute({control::Undo{}}, kStart)); });
  report("read the store", tenants, [&] { control::Control(storage.policyStore()).current(); });
  report("export as TOML", tenants, [&] { toToml(config.tree); });
  report("save everyone's usage", tenants, [&] { storage.save(usage, {}, kStart); });
}

void sizeYear(int tenants, const fs::path& directory) {
  {
    storage::Storage storage(directory);
    for (Time day = kStart; day < kStart + 365 * 24h; day += 24h) {
      std::vector<telemetry::UsageRow> rows;
      for (Time hour = day; hour < day + 24h; hour += 1h) {
        std::ranges::move(usageOf(tenants, hour), std::back_inserter(rows));
      }
      storage.save(rows, {}, day + 24h);
    }
  }
  fmt::print("a year of {} tenants, busy in every hour: {:.1f} MB\n", tenants,
             static_cast<double>(fs::file_size(directory / "sluice.db")) / 1e6);
}

}  // namespace
}  // namespace sluice

int main() try {
  const auto scratch =
      std::filesystem::temp_directory_path() / fmt::format("sluice-policy-bench-{}", getpid());
  fmt::print("{:<24}{:>8}{:>10}{:>12}\n", "work", "tenants", "CPU ms", "us a tenant");
  for (const int tenants : {1'000, 10'000}) {
    sluice::timePolicy(tenants, scratch / std::to_string(tenants));
  }
  sluice::sizeYear(50, scratch / "year");
  std::filesystem::remove_all(scratch);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
