#pragma once

// The Splitter's rules for 64 bytes of ASCII at a time, as arithmetic on masks with a bit for each
// byte: `mask << 1` marks the bytes that follow those of `mask`. Going by character costs a
// mispredicted branch for each word, which is more than looking the word up.

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "llm/bpe/splitter.hpp"

namespace sluice::llm::bpe {

inline constexpr std::size_t kBlockBytes = 64;

using ByteMask = std::uint64_t;

struct BlockClasses {
  ByteMask upper = 0, lower = 0, digit = 0, newline = 0, whiteSpace = 0;
  ByteMask space = 0, slash = 0, apostrophe = 0, notAscii = 0;

  explicit BlockClasses(const char* block) {
#pragma GCC unroll 4
    for (unsigned offset = 0; offset < kBlockBytes; offset += sizeof(Bytes)) {
      Bytes bytes;
      std::memcpy(&bytes, block + offset, sizeof bytes);
      upper |= signsOf((bytes >= 'A') & (bytes <= 'Z')) << offset;
      lower |= signsOf((bytes >= 'a') & (bytes <= 'z')) << offset;
      digit |= signsOf((bytes >= '0') & (bytes <= '9')) << offset;
      newline |= signsOf((bytes == '\n') | (bytes == '\r')) << offset;
      whiteSpace |= signsOf(((bytes >= '\t') & (bytes <= '\r')) | (bytes == ' ')) << offset;
      space |= signsOf(bytes == ' ') << offset;
      slash |= signsOf(bytes == '/') << offset;
      apostrophe |= signsOf(bytes == '\'') << offset;
      notAscii |= signsOf(bytes) << offset;
    }
  }

private:
  using Bytes [[gnu::vector_size(16)]] = signed char;

  static ByteMask signsOf(Bytes bytes) {
#ifdef __SSE2__
    return static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(bytes)));
#else
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(bytes);
    const auto gather = [](std::uint64_t half) {
      return (half & 0x8080808080808080) * 0x0002040810204081 >> 56;
    };
    return gather(halves[0]) | gather(halves[1]) << 8;
#endif
  }
};

inline ByteMask firstOfEachRun(ByteMask mask) {
  return mask & ~(mask << 1);
}

/// The runs of `mask`, each from its first byte in `seeds` on.
inline ByteMask runsFrom(ByteMask seeds, ByteMask mask) {
  return (((mask + seeds) ^ mask) | seeds) & mask;
}

inline ByteMask numberStarts(ByteMask digit) {
  const ByteMask afterThree = digit & digit << 1 & digit << 2;
  ByteMask starts = 0;
  for (ByteMask next = firstOfEachRun(digit); next != 0; next = next << 3 & afterThree)
    starts |= next;
  return starts;
}

inline ByteMask whiteSpaceStarts(ByteMask blank, ByteMask newline) {
  ByteMask beforeBreak = 0;
  for (ByteMask next = blank & newline >> 1; next != 0; next = blank & next >> 1)
    beforeBreak |= next;
  const ByteMask both = blank | newline;
  return firstOfEachRun(both) | (blank & ~beforeBreak & newline << 1) | (blank & ~(both >> 1));
}

/// A piece ends after each contraction. In o200k it is the word's own, unless that has one already.
template <Pattern kPattern>
ByteMask withContractions(ByteMask starts, ByteMask apostrophes, const char* block) {
  while (apostrophes != 0) {
    const int at = std::countr_zero(apostrophes);
    apostrophes &= apostrophes - 1;
    const std::size_t size = contractionAt(block + at, block + kBlockBytes);
    if (size == 0) continue;
    const ByteMask first = ByteMask{1} << at;
    const ByteMask after = first << size;
    if constexpr (kPattern == Pattern::O200k) {
      starts &= ~(after - first);
      apostrophes &= ~after;
    }
    starts |= after;
  }
  return starts;
}

/// A piece starts at `block`, of whose 64 readable bytes `size` are text. Marks where the next ones
/// start, as far as that is certain from the block's leading ASCII alone.
template <Pattern kPattern>
ByteMask asciiPieceStarts(const char* block, std::size_t size) {
  constexpr bool kIsO200k = kPattern == Pattern::O200k;
  const BlockClasses is(block);
  const ByteMask letter = is.upper | is.lower;
  const ByteMask blank = is.whiteSpace & ~is.newline;
  const ByteMask anySymbol = ~(letter | is.digit | is.whiteSpace);
  const ByteMask takenAlong =
      runsFrom(is.newline & anySymbol << 1, kIsO200k ? is.newline | is.slash : is.newline);
  const ByteMask symbolStarts = firstOfEachRun(anySymbol & ~takenAlong) & ~(is.space << 1);
  const ByteMask wordStarts = (firstOfEachRun(letter) & ~((blank | symbolStarts) << 1)) |
                              (kIsO200k ? is.upper & is.lower << 1 : 0);
  const ByteMask starts =
      withContractions<kPattern>(symbolStarts | wordStarts | numberStarts(is.digit) |
                                     whiteSpaceStarts(blank, is.newline & ~takenAlong),
                                 is.apostrophe & (kIsO200k ? letter << 1 : symbolStarts), block);

  // A contraction looks two bytes ahead, and white space to the end of its run.
  const ByteMask unknown = is.notAscii | (size < kBlockBytes ? ByteMask{1} << size : 0);
  const ByteMask anchors = ((unknown - 1) & ~unknown) >> 2 & ~is.whiteSpace;
  if (anchors == 0) return 0;
  return starts & ~ByteMask{0} >> std::countl_zero(anchors) & ~ByteMask{1};
}

}  // namespace sluice::llm::bpe
