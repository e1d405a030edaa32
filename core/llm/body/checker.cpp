#include "llm/body/checker.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace sluice::llm {
namespace {

/// A key on the way to a metered field may be the client's own, of any length and in any bytes.
bool isPlainKey(std::string_view key) {
  return !key.empty() && key.size() <= 40 &&
         std::ranges::all_of(key, [](char c) { return c == '_' || (c >= 'a' && c <= 'z'); });
}

std::string spelled(const FieldPath& path) {
  const std::string parent = path.parent != nullptr ? spelled(*path.parent) : "";
  if (path.index) return fmt::format("{}[{}]", parent, *path.index);
  return fmt::format("{}{}{}", parent, parent.empty() ? "" : ".",
                     isPlainKey(path.key) ? path.key : "*");
}

}  // namespace

void FieldChecker::refuse(const FieldPath& path, std::string_view problem) {
  if (fault_) return;
  const std::string field = spelled(path);
  fault_ = {field, fmt::format("The field '{}' {}.", field, problem)};
}

std::optional<std::int64_t> FieldChecker::readCount(Json value, const FieldPath& path,
                                                    std::int64_t least) {
  const std::optional<std::int64_t> count = wholeNumber(value);
  if (count && *count >= least) return count;
  if (!value.is_null()) refuse(path, fmt::format("must be a whole number, {} or more", least));
  return std::nullopt;
}

std::optional<Json> FieldChecker::onlyMember(JsonObject object, const FieldPath& path) {
  std::optional<Json> found;
  for (const auto& [key, value] : object) {
    if (key != path.key) continue;
    if (found) refuse(path, "is repeated");
    found = value;
  }
  return found;
}

}  // namespace sluice::llm
