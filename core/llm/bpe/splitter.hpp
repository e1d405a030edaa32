#pragma once

// Text is split into pieces before it is encoded, and no token spans two of them. tiktoken does it
// with one regular expression for each vocabulary; this is the same without the backtracking.

#include "base/utf8.hpp"
#include "llm/bpe/tables.hpp"

namespace sluice::embedded {
std::string_view characterClasses();
}

namespace sluice::llm::bpe {

enum class Pattern : std::uint8_t { O200k, Cl100k };

/// The length of 's, 't, 're, 've, 'm, 'll or 'd, in any case, if one is at `at`; else zero.
inline std::size_t contractionAt(const char* at, const char* end) {
  if (end - at < 2 || at[0] != '\'') return 0;
  const auto folded = [at](int i) { return static_cast<char>(at[i] | 0x20); };
  const char first = folded(1);
  if (first == 's' || first == 't' || first == 'm' || first == 'd') return 2;
  if (end - at < 3) return 0;
  const bool isLongS = at[1] == '\xC5' && at[2] == '\xBF';  // U+017F folds to s
  const bool isPair = first == 'l' ? folded(2) == 'l'       //
                                   : (first == 'r' || first == 'v') && folded(2) == 'e';
  return isLongS || isPair ? 3 : 0;
}

template <Pattern kPattern>
class Splitter {
public:
  explicit Splitter(const char* end) : end_(end) {}

  /// The end of the piece that starts at `start`, which is before the end of the text.
  const char* pieceEnd(const char* start) const {
    const Char first = charAt(start);
    if (const char* end =
            kPattern == Pattern::O200k ? casedWord(start, first) : word(start, first)) {
      return end;
    }
    if (first.is(kNumber)) return digits(first.end);
    if (first.is(kPunctuation)) return punctuation(first.end);
    if (*start == ' ' && charAt(first.end).is(kPunctuation)) return punctuation(first.end);
    return whiteSpace(start);
  }

private:
  static constexpr CharClass kLetter = kUpper | kLower | kCaseless;
  static constexpr CharClass kEitherCase = kCaseless | kMark;
  static constexpr CharClass kPunctuation = kSymbol | kMark;
  static constexpr CharClass kWordPrefix = kPunctuation | kBlank;

  struct Char {
    CharClass kind;  ///< none at the end of the text
    const char* end;

    bool is(unsigned classes) const { return (kind & classes) != 0; }
  };

  [[gnu::always_inline]] Char charAt(const char* at) const {
    if (at == end_) return {0, at};
    const CodePoint point = decodeUtf8(at, end_);
    return {static_cast<CharClass>(classes_[point.value]), at + point.size};
  }

  const char* skip(const char* at, unsigned classes) const {
    for (Char next = charAt(at); next.is(classes); next = charAt(at)) at = next.end;
    return at;
  }

  /// cl100k: a contraction, or letters after at most one other character.
  const char* word(const char* start, Char first) const {
    if (const std::size_t size = contractionAt(start, end_)) return start + size;
    if (!first.is(kLetter | kWordPrefix)) return nullptr;
    const char* end = skip(first.end, kLetter);
    return first.is(kLetter) || end != first.end ? end : nullptr;
  }

  /// o200k: after at most one other character, capitals and then small letters, and a contraction.
  /// Marks and caseless letters serve as either, and a word ends in a small letter if it can.
  const char* casedWord(const char* start, Char first) const {
    if (!first.is(kLetter | kWordPrefix)) return nullptr;
    const char* const letters = first.is(kLetter | kMark) ? start : first.end;
    const char* end = letters;
    const char* lastSmall = nullptr;
    Char next = charAt(end);
    for (; next.is(kUpper | kEitherCase); next = charAt(end)) {
      end = next.end;
      if (next.is(kEitherCase)) lastSmall = end;
    }
    if (next.is(kLower)) {
      end = skip(next.end, kLower | kEitherCase);
    } else if (lastSmall != nullptr) {
      end = lastSmall;
    }
    return end == letters ? nullptr : end + contractionAt(end, end_);
  }

  /// Three at most, of which one is behind `at`.
  const char* digits(const char* at) const {
    for (int more = 0; more < 2; ++more) {
      if (const Char next = charAt(at); next.is(kNumber)) at = next.end;
    }
    return at;
  }

  /// It takes along the line breaks after it and, in o200k, slashes among those.
  const char* punctuation(const char* at) const {
    at = skip(at, kPunctuation);
    while (at != end_ &&
           (*at == '\n' || *at == '\r' || (kPattern == Pattern::O200k && *at == '/'))) {
      ++at;
    }
    return at;
  }

  /// Up to its last line break; without one, all but the blank that leads the next piece.
  const char* whiteSpace(const char* start) const {
    const char* end = start;
    const char* lastChar = start;
    const char* afterBreak = nullptr;
    for (Char next = charAt(end); next.is(kBlank | kNewline); next = charAt(end)) {
      lastChar = end;
      end = next.end;
      if (next.is(kNewline)) afterBreak = end;
    }
    if (kPattern == Pattern::Cl100k && end == end_) return end;
    if (afterBreak != nullptr) return afterBreak;
    return end == end_ || lastChar == start ? end : lastChar;
  }

  const char* end_;
  const char* classes_ = embedded::characterClasses().data();
};

}  // namespace sluice::llm::bpe
