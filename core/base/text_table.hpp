#pragma once

#include <string>
#include <vector>

namespace sluice {

using TextRow = std::vector<std::string>;

/// Lines the rows up: names in the first column and words in the last go left, numbers right.
std::string layOut(const std::vector<TextRow>& rows);

}  // namespace sluice
