#pragma once

#include "llm/bpe/merger.hpp"
#include "llm/bpe/splitter.hpp"

namespace sluice::embedded {
std::string_view o200kBase();
std::string_view cl100kBase();
}  // namespace sluice::embedded

namespace sluice::llm::bpe {

/// What `countTokens` must equal: a character and a piece at a time, with no blocks, batches,
/// memory of pieces or windows.
template <Pattern kPattern>
std::int64_t plainCount(std::string_view text) {
  const Vocabulary vocabulary(kPattern == Pattern::O200k ? embedded::o200kBase()
                                                         : embedded::cl100kBase());
  const char* const end = text.data() + text.size();
  const Splitter<kPattern> splitter(end);
  Merger merger;
  std::size_t tokens = 0;
  for (const char* at = text.data(); at != end;) {
    const std::string_view piece(at, splitter.pieceEnd(at));
    const std::string padded = std::string(piece) + std::string(sizeof(PieceKey), 0);
    const PieceKey key = PieceKey::of(padded.data(), piece.size());
    tokens += *vocabulary.slotFor(key) == key ? 1 : merger.merge(vocabulary, piece);
    at += piece.size();
  }
  return static_cast<std::int64_t>(tokens);
}

}  // namespace sluice::llm::bpe
