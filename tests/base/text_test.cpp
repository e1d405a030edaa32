#include "base/file.hpp"
#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/instant.hpp"
#include "base/traffic.hpp"
#include "base/wildcard.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace sluice;

TEST_CASE("numbers read as people write them") {
  CHECK(formatCount(-1'234'567) == "-1,234,567");
  CHECK(formatCount(-123) == "-123");
  CHECK(formatCompact(999.7) == "1k");
  CHECK(formatCompact(1'420'000) == "1.4M");
  CHECK(formatUsd(4'200'000) == "$0.0042");
  CHECK(formatUsd(kNanosPerUsd * 5 / 2) == "$2.50");
  CHECK(formatUsd(0) == "$0");
  CHECK(formatDuration(2700ms) == "2.7 s");
  CHECK(formatDuration(5min) == "5 min");
  CHECK(formatInstant(Time(1'803'924'000s)) == "2027-03-01T18:00:00Z");
}

TEST_CASE("a star stands for any run of characters") {
  CHECK(matchesWildcard("gpt-4o*", "gpt-4o"));
  CHECK(matchesWildcard("*-mini*", "gpt-4o-mini-2024"));
  CHECK(matchesWildcard("*", ""));
  CHECK_FALSE(matchesWildcard("ab*ba", "aba"));
  CHECK_FALSE(matchesWildcard("gpt", "gpt-4"));
}

TEST_CASE("the hash that keys stored balances is XXH3") {
  CHECK(stableHash("") == 0x2D06800538D394C2);
}

TEST_CASE("a file that cannot be read is named with the cause") {
  const test::TempDir dir;
  CHECK(readFile(dir.write("a", "text")) == "text");
  CHECK_THROWS_WITH(readFile(dir.path() / "b"), hasText("b: No such file"));
  CHECK_THROWS_WITH(readFile(dir.path()), hasText("Is a directory"));
}
