#pragma once

#include <span>
#include <utility>

#include "llm/bpe/long_piece.hpp"

namespace sluice::llm::bpe {

/// Counts many pieces together, a stage at a time, so that their cache misses overlap. Most are one
/// token. The rest are merged, unless they were lately: a text repeats its names and rare words.
class Batch {
public:
  static constexpr std::size_t kCapacity = 384;

  struct Piece {
    PieceKey key;
    const PieceKey* slot;
    std::string_view bytes;

    /// Reads 16 bytes at `start`, however short the piece is.
    [[gnu::always_inline]] static Piece of(const Vocabulary& vocabulary, const char* start,
                                           const char* end) {
      const std::string_view bytes(start, end);
      const PieceKey key = PieceKey::of(start, bytes.size());
      return {key, vocabulary.slotFor(key), bytes};
    }
  };

  /// Where the caller puts the pieces. A batch serves one vocabulary only.
  Piece* begin() { return pieces_.data(); }

  /// The tokens in the pieces before `end`.
  std::size_t count(const Vocabulary& vocabulary, const Piece* end) {
    const Piece** rare = unknown_.data();
    for (const Piece* piece = begin(); piece != end; ++piece) {
      *rare = piece;
      rare += *piece->slot == piece->key ? 0 : 1;
    }
    const auto rareCount = static_cast<std::size_t>(rare - unknown_.data());
    const std::size_t common = static_cast<std::size_t>(end - begin()) - rareCount;
    return rareCount == 0 ? common : common + countRare(vocabulary, {unknown_.data(), rareCount});
  }

private:
  static constexpr unsigned kRecentBits = 13;
  static constexpr std::size_t kLanes = 24;

  struct Recent {
    PieceKey key;
    std::size_t tokens = 0;
  };

  struct Lane {
    Merger merger;
    const Piece* piece = nullptr;
  };

  Recent& recentFor(const Piece& piece) { return recent_[piece.key.hash() >> (64 - kRecentBits)]; }

  std::size_t countRare(const Vocabulary& vocabulary, std::span<const Piece*> pieces) {
    for (const Piece* piece : pieces) fetched(&recentFor(*piece));
    std::size_t tokens = 0;
    std::size_t unseen = 0;
    for (const Piece* piece : pieces) {
      const Recent& recent = recentFor(*piece);
      const bool isKnown = recent.key == piece->key;
      tokens += recent.tokens * std::size_t{isKnown};
      pieces[unseen] = piece;
      unseen += std::size_t{!isKnown};
    }
    return tokens + mergeAll(vocabulary, pieces.first(unseen));
  }

  /// The lanes take a step each in turn, by which time the answers to their queries have come.
  std::size_t mergeAll(const Vocabulary& vocabulary, std::span<const Piece*> pieces) {
    std::size_t tokens = 0;
    const auto finish = [&](const Piece& piece, std::size_t count) {
      recentFor(piece) = {piece.key, count};
      tokens += count;
    };
    std::array<Lane*, kLanes> lanes;  // the busy ones first
    for (std::size_t i = 0; i < kLanes; ++i) lanes[i] = &lanes_[i];
    std::size_t busy = 0;
    for (auto next = pieces.begin(); next != pieces.end() || busy > 0;) {
      while (busy < kLanes && next != pieces.end()) {
        Lane& lane = *lanes[busy];
        lane.piece = *next++;
        if (lane.piece->bytes.size() > kWindowBytes) {
          finish(*lane.piece, countLongPiece(vocabulary, lane.piece->bytes));
        } else if (lane.merger.start(vocabulary, lane.piece->bytes)) {
          ++busy;
        } else {
          finish(*lane.piece, lane.merger.tokens());
        }
      }
      for (std::size_t i = 0; i < busy;) {
        if (lanes[i]->merger.advance(vocabulary)) {
          ++i;
        } else {
          finish(*lanes[i]->piece, lanes[i]->merger.tokens());
          std::swap(lanes[i], lanes[--busy]);
        }
      }
    }
    return tokens;
  }

  std::array<Piece, kCapacity> pieces_;
  std::array<const Piece*, kCapacity> unknown_;
  std::array<Lane, kLanes> lanes_;
  std::array<Recent, std::size_t{1} << kRecentBits> recent_;
};

}  // namespace sluice::llm::bpe
