#pragma once

#include <string>
#include <string_view>

namespace sluice::llm {

/// `text` as a JSON string. Bytes that are not UTF-8 become the replacement character.
std::string jsonString(std::string_view text);

}  // namespace sluice::llm
