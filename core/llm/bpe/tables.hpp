#pragma once

// The layout of the tables that the generator writes and the tokenizer reads in place.

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <xxhash.h>

namespace sluice::llm::bpe {

static_assert(std::endian::native == std::endian::little);

/// What the splitting patterns tell apart, as bits. There is one such byte for each code point.
using CharClass = std::uint8_t;
inline constexpr CharClass kUpper = 1;     ///< Lu, Lt
inline constexpr CharClass kLower = 2;     ///< Ll
inline constexpr CharClass kCaseless = 4;  ///< Lm, Lo
inline constexpr CharClass kMark = 8;      ///< M
inline constexpr CharClass kNumber = 16;   ///< N
inline constexpr CharClass kNewline = 32;  ///< CR and LF
inline constexpr CharClass kBlank = 64;    ///< other white space
inline constexpr CharClass kSymbol = 128;  ///< all the rest
inline constexpr char32_t kCodePoints = 0x110000;

/// A token's rank, but that a token of one byte is that byte. The lower merges first.
using Token = std::uint32_t;
inline constexpr unsigned kTokenBits = 20;
inline constexpr Token kNoToken = (1U << kTokenBits) - 1;
inline constexpr std::size_t kMaxTokenBytes = 128;

/// Up to 15 bytes and their count; for a longer piece, a 120-bit hash and a mark.
struct PieceKey {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static constexpr std::size_t kMaxInline = 15;

  /// Reads 16 bytes at `piece`, however short it is.
  static PieceKey of(const char* piece, std::size_t size) {
    if (size > kMaxInline) [[unlikely]] {
      const XXH128_hash_t hash = XXH3_128bits(piece, size);
      return {hash.low64, hash.high64 | std::uint64_t{0xFF} << 56};
    }
    static constexpr auto kMasks = [] {
      std::array<std::array<std::uint64_t, 2>, kMaxInline + 1> masks{};
      for (std::size_t count = 0; count <= kMaxInline; ++count) {
        for (std::size_t i = 0; i < count; ++i) masks[count][i / 8] |= 0xFFULL << (i % 8 * 8);
      }
      return masks;
    }();
    std::array<std::uint64_t, 2> words;
    std::memcpy(words.data(), piece, sizeof words);
    return {words[0] & kMasks[size][0], (words[1] & kMasks[size][1]) | std::uint64_t{size} << 56};
  }

  std::uint64_t hash() const {
    return (low ^ std::rotl(high * 0xC2B2AE3D27D4EB4F, 29)) * 0x9E3779B97F4A7C15;
  }
  bool operator==(const PieceKey& other) const {
    return ((low ^ other.low) | (high ^ other.high)) == 0;
  }
};

/// Two tokens side by side and, in the low bits, the one that they merge into.
struct MergeRule {
  std::uint64_t bits = ~std::uint64_t{0};

  static std::uint64_t pairOf(Token left, Token right) {
    return std::uint64_t{left} << kTokenBits | right;
  }
  static std::uint64_t hashOf(std::uint64_t pair) { return pair * 0x9E3779B97F4A7C15; }
  std::uint64_t pair() const { return bits >> kTokenBits; }
  std::uint64_t hash() const { return hashOf(pair()); }
};

/// Gives each of a fixed set of hashes a slot of its own, so a look-up has no branch to mispredict.
struct PerfectHash {
  static constexpr unsigned kBucketBits = 15;

  std::uint64_t slotCount;
  std::array<std::uint16_t, std::size_t{1} << kBucketBits> seeds;

  static std::size_t bucketOf(std::uint64_t hash) { return hash >> (64 - kBucketBits); }
  std::size_t slotOf(std::uint64_t hash) const {
    const std::uint64_t mixed = (hash ^ seeds[bucketOf(hash)]) * 0xD6E8FEB86659FD93;
    return (mixed >> 32) * slotCount >> 32;
  }
};

/// Followed by the slots of `pieces`, then those of `merges`.
struct alignas(64) VocabularyHeader {
  PerfectHash pieces;
  PerfectHash merges;
  std::array<Token, std::size_t{256} * 256> bytePairs;
};

/// What two tokens merge into, once its slot has been read.
struct MergeQuery {
  std::uint64_t pair;
  const MergeRule* slot;
};

/// Starts to bring `*address` into the cache.
template <class T>
T* fetched(T* address) {
  __builtin_prefetch(address);
  return address;
}

/// The tables are larger than a core's cache, and one miss costs as much as counting forty words.
/// So a look-up has two halves, and callers start many before they finish the first.
class Vocabulary {
public:
  explicit Vocabulary(std::string_view table)
      : header_(reinterpret_cast<const VocabularyHeader*>(table.data())),
        pieces_(reinterpret_cast<const PieceKey*>(header_ + 1)),
        merges_(reinterpret_cast<const MergeRule*>(pieces_ + header_->pieces.slotCount)) {}

  /// The piece is a token if its key is in this slot.
  const PieceKey* slotFor(const PieceKey& key) const {
    return fetched(pieces_ + header_->pieces.slotOf(key.hash()));
  }

  Token mergedBytes(Token left, Token right) const { return header_->bytePairs[left << 8 | right]; }

  MergeQuery ask(Token left, Token right) const {
    const std::uint64_t pair = MergeRule::pairOf(left, right);
    return {pair, fetched(merges_ + header_->merges.slotOf(MergeRule::hashOf(pair)))};
  }

  static Token answer(const MergeQuery& query) {
    const Token allOnesIfOther = -static_cast<Token>(query.slot->pair() != query.pair);
    return (static_cast<Token>(query.slot->bits) | allOnesIfOther) & kNoToken;
  }

private:
  const VocabularyHeader* header_;
  const PieceKey* pieces_;
  const MergeRule* merges_;
};

}  // namespace sluice::llm::bpe
