#pragma once

#include <cstdint>
#include <string_view>

#include "base/traffic.hpp"

namespace sluice::llm {

/// The number of tokens that tiktoken's `encode_ordinary` gives: `<|endoftext|>` is plain text.
/// `Upstream` counts in o200k_base. A byte that is not UTF-8 is split off as a symbol would be.
/// Needs no set-up, may be called from any thread, and takes time linear in the text.
std::int64_t countTokens(TokenizerKind kind, std::string_view text);

}  // namespace sluice::llm
