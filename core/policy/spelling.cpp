#include "policy/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include <fmt/format.h>

#include "base/chars.hpp"

namespace sluice {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> twoUp(b.size() + 1);
  std::vector<std::size_t> up(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    twoUp.swap(up);
    up.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({up[j] + 1, row[j - 1] + 1, up[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], twoUp[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string folded(std::string_view word) {
  std::string result = chars::lower(chars::trim(word));
  std::ranges::replace_if(result, [](char c) { return c == '_' || c == ' '; }, '-');
  return result;
}

std::optional<std::string_view> nearest(std::string_view word,
                                        std::span<const std::string_view> names) {
  if (word.size() > 100) return std::nullopt;
  const std::string typed = folded(word);
  std::optional<std::string_view> best;
  std::size_t tooFar = std::max<std::size_t>(1, typed.size() / 3) + 1;
  for (const std::string_view name : names) {
    if (const std::size_t distance = editDistance(typed, folded(name)); distance < tooFar) {
      best = name;
      tooFar = distance;
    }
  }
  if (best || typed.size() < 3) return best;
  const auto longer = std::ranges::find_if(
      names, [&](std::string_view name) { return folded(name).find(typed) != std::string::npos; });
  return longer == names.end() ? std::nullopt : std::optional(*longer);
}

std::string didYouMean(std::string_view word, std::span<const std::string_view> names) {
  const auto name = nearest(word, names);
  return name ? fmt::format("; did you mean {}?", quote(*name)) : "";
}

}  // namespace sluice
