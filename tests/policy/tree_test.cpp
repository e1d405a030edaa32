#include "policy/tree.hpp"

#include <random>

#include <boost/json/parse.hpp>

#include "json/text.hpp"
#include "policy/changes.hpp"
#include "policy/document.hpp"
#include "policy/rebase.hpp"
#include "policy/toml_text.hpp"
#include "support/catch.hpp"

namespace sluice {
namespace {

Tree jsonTree(std::string_view text) {
  return boost::json::parse(text).as_object();
}

Tree tomlTree(std::string text) {
  return Document(std::move(text), "tree").tree();
}

Tree randomTree(std::mt19937& random, int depth) {
  Tree tree;
  for (const char* key : {"a", "b.c", "limits", "\"\n"}) {
    const auto kind = random() % 5;
    if (kind == 0) tree[key] = random() % 3;
    if (kind == 1) tree[key] = 0.1 * static_cast<double>(random() % 3);
    if (kind >= 3 && depth > 0) tree[key] = randomTree(random, depth - 1);
  }
  return tree;
}

}  // namespace

TEST_CASE("a merge patch sets, replaces and removes, and keeps the order") {
  const auto patched = [](std::string_view tree, std::string_view patch) {
    return toJsonText(mergePatch(jsonTree(tree), jsonTree(patch)));
  };
  CHECK(patched(R"({"z":1,"y":2,"x":3})", R"({"z":null,"w":4})") == R"({"y":2,"x":3,"w":4})");
  CHECK(patched(R"({"a":{"b":1,"c":2}})", R"({"a":{"b":5}})") == R"({"a":{"b":5,"c":2}})");
  CHECK(patched(R"({"a":[1,2]})", R"({"a":[3]})") == R"({"a":[3]})");
  CHECK(patched(R"({"a":1})", R"({"a":{"b":{"c":null}}})") == R"({"a":{"b":{}}})");
  CHECK(patched("{}", R"({"a":null})") == "{}");
  CHECK(toJsonText(patchAt({"a", "b"}, nullptr)) == R"({"a":{"b":null}})");
}

TEST_CASE("diffs, patches, rebases and exports agree on random trees") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Tree from = randomTree(random, 4);
    const Tree to = randomTree(random, 4);
    REQUIRE(diff(mergePatch(from, diff(from, to)), to).empty());
    const Rebased undone = rebase(diff(from, to), diff(to, from), to);
    REQUIRE(undone.conflicts.empty());
    REQUIRE(diff(undone.tree, from).empty());
    REQUIRE(diff(tomlTree(toToml(to)), to).empty());
    REQUIRE(diff(jsonTree(toJsonText(to)), to).empty());
  }
}

TEST_CASE("a readable diff has a line for each value, and one for a whole limit") {
  const Tree before = tomlTree("tenants.a = { weight = 1, plan = 'p' }\nqueue.max_depth = 5");
  const Tree after = tomlTree(
      "tenants.a = { weight = 2.5, limits.x = { concurrency = 1 } }\nqueue.max_depth = 5.0");
  std::vector<std::string> lines;
  for (const Change& change : changesBetween(diff(after, before), diff(before, after))) {
    lines.push_back(describe(change));
  }
  CHECK(lines == std::vector<std::string>{"~ tenants.a.weight: 1 -> 2.5",
                                          "- tenants.a.plan = \"p\"",
                                          "+ tenants.a.limits.x = { concurrency = 1 }"});
}

TEST_CASE("removing a table's last entry keeps what the other side added to it") {
  const Rebased result =
      rebase(tomlTree("tenants.a.limits.x.concurrency = 1"), tomlTree("[tenants.a]"),
             tomlTree("[tenants.a.limits]\nx.concurrency = 1\ny.concurrency = 2"));
  CHECK(result.tree == tomlTree("tenants.a.limits.y.concurrency = 2"));
  CHECK(result.conflicts.empty());
}

TEST_CASE("an edit to a tenant that is gone brings all of it back, never a part") {
  const Tree to = tomlTree("tenants.a = { plan = 'p', weight = 2 }");
  const Rebased result = rebase(tomlTree("tenants.a.plan = 'p'"), to, tomlTree("[tenants]"));
  CHECK(result.tree == to);
  CHECK(result.conflicts == std::vector<Path>{{"tenants", "a"}});
}

}  // namespace sluice
