#include "llm/tokenizer.hpp"

#include "llm/bpe/ascii_splitter.hpp"
#include "llm/bpe/merger.hpp"

namespace sluice::embedded {
std::string_view o200kBase();
std::string_view cl100kBase();
}  // namespace sluice::embedded

namespace sluice::llm {
namespace {

using namespace bpe;

/// Counts pieces that are not themselves tokens. A text repeats its names and rare words, so the
/// latest counts are remembered.
class RarePieces {
public:
  std::size_t count(const Vocabulary& vocabulary, std::string_view piece, const PieceKey& key) {
    Entry& entry = recent_[key.hash() >> (64 - kRecentBits)];
    if (entry.key != key) entry = {key, merger_.count(vocabulary, piece)};
    return entry.tokens;
  }

private:
  static constexpr unsigned kRecentBits = 13;

  struct Entry {
    PieceKey key;
    std::size_t tokens = 0;
  };

  Merger merger_;
  std::vector<Entry> recent_ = std::vector<Entry>(std::size_t{1} << kRecentBits);
};

template <Pattern kPattern>
class TokenCounter {
public:
  explicit TokenCounter(std::string_view table) : vocabulary_(table) {}

  std::int64_t count(std::string_view text) {
    const char* at = text.data();
    const char* const end = at + text.size();
    if (text.size() > kReadAhead) at = countPieces(at, end - kReadAhead, end);
    // The last bytes move to where it is safe to read past them.
    std::array<char, 2 * kReadAhead> padded{};
    const char* const paddedEnd = std::copy(at, end, padded.data());
    countPieces(padded.data(), paddedEnd, paddedEnd);
    return static_cast<std::int64_t>(tokens_);
  }

private:
  static constexpr std::size_t kReadAhead = kBlockBytes + sizeof(PieceKey);

  static bool isWorthABlock(const char* at, const char* end) {
    std::uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    return end - at > 12 && (word & 0x8080808080808080) == 0;
  }

  /// Counts the pieces that start before `stop`, and gives the end of the last.
  const char* countPieces(const char* at, const char* stop, const char* end) {
    const Splitter<kPattern> splitter(end);
    while (at < stop) {
      const auto left = static_cast<std::size_t>(end - at);
      const ByteMask starts = isWorthABlock(at, end) ? asciiPieceStarts<kPattern>(at, left) : 0;
      at = starts != 0 ? countBlock(at, starts) : countPiece(at, splitter.pieceEnd(at));
    }
    return at;
  }

  const char* countPiece(const char* start, const char* end) {
    const std::string_view piece(start, end);
    const PieceKey key = PieceKey::of(start, piece.size());
    tokens_ += vocabulary_.contains(key) ? 1 : countRare(piece, key);
    return end;
  }

  /// Nothing branches on a look-up until all are under way, so that their cache misses overlap.
  const char* countBlock(const char* block, ByteMask starts) {
    std::array<std::string_view, kBlockBytes> rare;
    std::size_t rareCount = 0;
    std::size_t pieces = 0;
    const char* start = block;
    for (; starts != 0; starts &= starts - 1, ++pieces) {
      const char* const end = block + std::countr_zero(starts);
      const std::string_view piece(start, end);
      rare[rareCount] = piece;
      rareCount += vocabulary_.contains(PieceKey::of(start, piece.size())) ? 0U : 1U;
      start = end;
    }
    tokens_ += pieces - rareCount;
    for (std::size_t i = 0; i < rareCount; ++i) {
      tokens_ += countRare(rare[i], PieceKey::of(rare[i].data(), rare[i].size()));
    }
    return start;
  }

  [[gnu::noinline]] std::size_t countRare(std::string_view piece, const PieceKey& key) const {
    thread_local RarePieces rarePieces;
    return rarePieces.count(vocabulary_, piece, key);
  }

  Vocabulary vocabulary_;
  std::size_t tokens_ = 0;
};

}  // namespace

std::int64_t countTokens(TokenizerKind kind, std::string_view text) {
  return kind == TokenizerKind::Cl100kBase
             ? TokenCounter<Pattern::Cl100k>(embedded::cl100kBase()).count(text)
             : TokenCounter<Pattern::O200k>(embedded::o200kBase()).count(text);
}

}  // namespace sluice::llm
