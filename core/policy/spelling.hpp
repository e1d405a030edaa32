#pragma once

// What a person meant by a word that is not quite right.

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sluice {

/// Letter case and the choice between `-`, `_` and a space mean nothing in a choice.
std::string folded(std::string_view word);

/// The name that `word` is most likely a slip for, if any is close.
std::optional<std::string_view> nearest(std::string_view word,
                                        std::span<const std::string_view> names);

/// `; did you mean "weight"?`, or nothing if no name is close.
std::string didYouMean(std::string_view word, std::span<const std::string_view> names);

}  // namespace sluice
