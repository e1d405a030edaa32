#include "policy/changes.hpp"

#include <fmt/format.h>

#include "policy/toml_text.hpp"
#include "policy/tree_walk.hpp"

namespace sluice {
namespace {

using namespace tree_walk;

void collectChanges(const Tree& before, const Tree& after, Path& path, std::vector<Change>& out) {
  const auto spell = [](const Value* value) {
    return value != nullptr ? std::optional(toInlineToml(*value)) : std::nullopt;
  };
  forEachKey(before, after, [&](std::string_view key) {
    const Value* was = memberOf(before, key);
    const Value* is = memberOf(after, key);
    path.emplace_back(key);
    const Value* only = was != nullptr ? (is != nullptr ? nullptr : was) : is;
    const bool isLimit = path.size() % 2 == 0 && path[path.size() - 2] == "limits";
    if ((isTable(was) && isTable(is)) || (!tableOrEmpty(only).empty() && !isLimit)) {
      collectChanges(tableOrEmpty(was), tableOrEmpty(is), path, out);
    } else if (!sameValue(was, is)) {
      out.push_back({path, spell(was), spell(is)});
    }
    path.pop_back();
  });
}

}  // namespace

std::vector<Change> changesBetween(const Tree& before, const Tree& after) {
  Path path;
  std::vector<Change> changes;
  collectChanges(before, after, path, changes);
  return changes;
}

std::string describe(const Change& change) {
  const std::string where = formatPath(change.path);
  if (!change.before) return fmt::format("+ {} = {}", where, change.after.value_or(""));
  if (!change.after) return fmt::format("- {} = {}", where, *change.before);
  return fmt::format("~ {}: {} -> {}", where, *change.before, *change.after);
}

}  // namespace sluice
