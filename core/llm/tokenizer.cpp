#include "llm/tokenizer.hpp"

#include <memory>

#include <sys/mman.h>

#include "llm/bpe/ascii_splitter.hpp"
#include "llm/bpe/batch.hpp"

namespace sluice::embedded {
std::string_view o200kBase();
std::string_view cl100kBase();
}  // namespace sluice::embedded

namespace sluice::llm::bpe {
namespace {

/// How far past the start of a piece the splitter and its key may read.
constexpr std::size_t kReadAhead = kBlockBytes + sizeof(PieceKey);

/// Each word of a prompt is looked up in another small page of a table, and finding those pages
/// costs more than reading them. So a table is copied to huge pages on first use, and kept.
template <std::string_view (*kTable)()>
std::string_view inHugePages() {
  static const std::string_view copy = [] {
    constexpr std::size_t kHugePage = std::size_t{2} << 20;
    const std::string_view table = kTable();
    const std::size_t size = (table.size() / kHugePage + 1) * kHugePage;
    auto* bytes = static_cast<char*>(::operator new(size, std::align_val_t{kHugePage}));
    madvise(bytes, size, MADV_HUGEPAGE);
    return std::string_view(bytes, table.copy(bytes, table.size()));
  }();
  return copy;
}

bool isWorthABlock(const char* at, const char* end) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return end - at > 12 && (word & 0x8080808080808080) == 0;
}

template <Pattern kPattern>
class TokenCounter {
public:
  explicit TokenCounter(std::string_view table) : vocabulary_(table) {}

  std::int64_t count(std::string_view text) {
    const char* at = text.data();
    const char* const end = at + text.size();
    if (text.size() > kReadAhead) at = split(at, end - kReadAhead, end);
    // The last bytes move to where it is safe to read past them.
    std::array<char, 2 * kReadAhead> padded{};
    const char* const paddedEnd = std::copy(at, end, padded.data());
    split(padded.data(), paddedEnd, paddedEnd);
    return static_cast<std::int64_t>(tokens_ + batch_.count(vocabulary_, next_));
  }

private:
  static Batch& threadsBatch() {
    thread_local const auto batch = std::make_unique<Batch>();
    return *batch;
  }

  /// Adds the pieces that start before `stop` to the batch, and gives the end of the last.
  const char* split(const char* at, const char* stop, const char* end) {
    const Splitter<kPattern> splitter(end);
    const Vocabulary vocabulary = vocabulary_;
    const Batch::Piece* const nearlyFull = batch_.begin() + (Batch::kCapacity - kBlockBytes);
    Batch::Piece* next = next_;
    const auto addUpTo = [&](const char* pieceEnd) __attribute__((always_inline)) {
      *next++ = Batch::Piece::of(vocabulary, std::exchange(at, pieceEnd), pieceEnd);
    };
    while (at < stop) {
      if (next > nearlyFull)
        tokens_ += batch_.count(vocabulary_, std::exchange(next, batch_.begin()));
      const char* const block = at;
      const auto left = static_cast<std::size_t>(end - block);
      ByteMask starts = isWorthABlock(block, end) ? asciiPieceStarts<kPattern>(block, left) : 0;
      if (starts == 0) addUpTo(splitter.pieceEnd(block));
      for (; starts != 0; starts &= starts - 1) addUpTo(block + std::countr_zero(starts));
    }
    next_ = next;
    return at;
  }

  Vocabulary vocabulary_;
  Batch& batch_ = threadsBatch();
  Batch::Piece* next_ = batch_.begin();
  std::size_t tokens_ = 0;
};

}  // namespace
}  // namespace sluice::llm::bpe

std::int64_t sluice::llm::countTokens(TokenizerKind kind, std::string_view text) {
  using bpe::Pattern;
  return kind == TokenizerKind::Cl100kBase
             ? bpe::TokenCounter<Pattern::Cl100k>(bpe::inHugePages<embedded::cl100kBase>())
                   .count(text)
             : bpe::TokenCounter<Pattern::O200k>(bpe::inHugePages<embedded::o200kBase>())
                   .count(text);
}
