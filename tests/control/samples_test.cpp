// The sample configs and the manual's configs, as users would copy them.

#include "admission/rig.hpp"
#include "base/file.hpp"
#include "policy/config.hpp"
#include "sim/scenario/scenario.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace sluice {
namespace {

std::vector<std::filesystem::path> filesIn(std::string_view folder, std::string_view extension) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(test::sourcePath(folder))) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  return files;
}

/// The TOML blocks that are whole files. Each is padded so that its lines keep their numbers.
std::vector<std::string> configsInPage(const std::string& page) {
  constexpr std::string_view opening = "```toml\nversion = 1";
  std::vector<std::string> configs;
  for (auto at = page.find(opening); at != std::string::npos; at = page.find(opening, at + 1)) {
    const std::size_t begin = page.find('\n', at);
    const auto linesBefore = std::ranges::count(std::string_view(page).substr(0, begin), '\n');
    configs.push_back(std::string(static_cast<std::size_t>(linesBefore), '\n') +
                      page.substr(begin, page.find("```", begin) - begin));
  }
  return configs;
}

class Tiers {
public:
  Tiers() : rig_(withoutVersion(readFile(test::sourcePath("resources/configs/tiers.toml")))) {}

  /// Sends until a refusal, and gives how many passed and which limit stopped them.
  std::pair<int, std::string> exhaust(const std::string& user, Endpoint endpoint) {
    for (int passed = 0;; ++passed) {
      const test::Call& call = rig_.send({.tenant = "app", .user = user, .endpoint = endpoint});
      if (!call.admitted()) return {passed, call.limit()};
    }
  }

private:
  static std::string withoutVersion(std::string toml) {
    return toml.insert(toml.find("version = 1"), "# ");
  }

  test::Rig rig_;
};

}  // namespace

TEST_CASE("every sample config is valid") {
  const auto files = filesIn("resources/configs", ".toml");
  REQUIRE_FALSE(files.empty());
  for (const auto& file : files) CHECK_NOTHROW(readConfig(Document::load(file)));
}

TEST_CASE("every config in the manual is valid") {
  auto pages = filesIn("docs", ".md");
  std::ranges::copy(filesIn(".", ".md"), std::back_inserter(pages));
  int checked = 0;
  for (const auto& page : pages) {
    for (const std::string& config : configsInPage(readFile(page))) {
      CHECK_NOTHROW(sim::readScenario({config, page.string()}));
      ++checked;
    }
  }
  CHECK(checked > 0);
}

TEST_CASE("the tiers sample holds each tier, and a refusal costs nothing at the others") {
  using Stop = std::pair<int, std::string>;
  Tiers tiers;
  SECTION("a pro user can have all of the overall limit") {
    CHECK(tiers.exhaust("alice", Endpoint::Completions).first == 1000);
  }
  SECTION("the tiers add up to the overall limit") {
    CHECK(tiers.exhaust("bob", Endpoint::Chat) == Stop{50, "chat"});
    CHECK(tiers.exhaust("bob", Endpoint::Completions) == Stop{50, "user-rpm"});
    CHECK(tiers.exhaust("carol", Endpoint::Completions) == Stop{100, "user-rpm"});
    CHECK(tiers.exhaust("alice", Endpoint::Embeddings) == Stop{500, "embeddings"});
    CHECK(tiers.exhaust("alice", Endpoint::Completions) == Stop{300, "overall"});
  }
}

}  // namespace sluice
