#pragma once

#include <numeric>

#include "llm/bpe/merger.hpp"

namespace sluice::llm::bpe {

inline constexpr std::size_t kWindowBytes = 1023;

/// Counts a piece of any length in linear time, with a byte of memory for each token.
///
/// A row of tokens is the encoding of its bytes if each two neighbours are the encoding of theirs.
/// So the encoding of a prefix can be extended by encoding its last few tokens again with more
/// bytes, provided that the first of those tokens comes out the same.
inline std::size_t countLongPiece(const Vocabulary& vocabulary, std::string_view piece) {
  Merger merger;
  std::string_view merged;  // a run of one character gives the same window again and again
  std::vector<std::uint8_t> lengths;  // of the tokens of the first `done` bytes
  for (std::size_t done = 0, redo = 2; done < piece.size();) {
    const auto kept = lengths.end() - static_cast<std::ptrdiff_t>(std::min(redo, lengths.size()));
    const std::size_t overlap = std::accumulate(kept, lengths.end(), std::size_t{0});
    const std::string_view window =
        piece.substr(done - overlap, std::max(kWindowBytes, 2 * overlap));
    if (window != merged) merger.merge(vocabulary, window);
    merged = window;
    if (kept != lengths.begin() && merger.lengthAt(0) != *kept) {
      redo *= 2;
      continue;
    }
    lengths.erase(kept, lengths.end());
    for (std::size_t offset = 0; offset < window.size(); offset += lengths.back()) {
      lengths.push_back(static_cast<std::uint8_t>(merger.lengthAt(offset)));
    }
    done += window.size() - overlap;
    redo = 2;
  }
  return lengths.size();
}

}  // namespace sluice::llm::bpe
