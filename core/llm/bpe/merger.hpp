#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "llm/bpe/tables.hpp"

namespace sluice::llm::bpe {

/// Byte-pair encoding: of all neighbours that have a rule, the pair of lowest rank merges first,
/// and of equals the leftmost. `Rules` has `mergedBytes` and `merged`, as a Vocabulary does.
class Merger {
public:
  /// The number of tokens in a piece of any length, in linear time.
  template <class Rules>
  std::size_t count(const Rules& rules, std::string_view piece) {
    return piece.size() <= kWindow ? merge(rules, piece) : countByWindows(rules, piece);
  }

  /// Encodes `bytes`, which are not empty, in O(n log n), and gives the number of tokens.
  template <class Rules>
  std::size_t merge(const Rules& rules, std::string_view bytes) {
    const auto size = static_cast<std::uint32_t>(bytes.size());
    start(rules, bytes);
    std::size_t tokens = size;
    for (std::uint64_t best = tree_[1]; best < kNoMerge; --tokens) {
      const auto at = static_cast<std::uint32_t>(best);
      const auto token = static_cast<Token>(best >> 32);
      Part& part = parts_[at];
      const std::uint32_t absorbed = part.next;
      part.token = token;
      part.next = parts_[absorbed].next;
      parts_[part.next].previous = at;
      const Token withPrevious = rules.merged(parts_[part.previous].token, token);
      const Token withNext = rules.merged(token, parts_[part.next].token);
      offer(absorbed, kNoToken);
      offer(part.previous, withPrevious);
      best = offer(at, withNext);
    }
    return tokens;
  }

  /// Of the last `merge`: the token that starts at a byte, and its length.
  Token tokenAt(std::size_t offset) const { return parts_[offset + 1].token; }
  std::size_t lengthAt(std::size_t offset) const { return parts_[offset + 1].next - offset - 1; }

private:
  static constexpr std::size_t kWindow = 1024;
  static constexpr std::uint64_t kNoMerge = std::uint64_t{kNoToken} << 32;

  struct Part {
    Token token;
    std::uint32_t previous;
    std::uint32_t next;
  };

  static std::uint64_t candidate(std::uint32_t at, Token merged) {
    return std::uint64_t{merged} << 32 | at;
  }

  template <class Rules>
  void start(const Rules& rules, std::string_view bytes) {
    const auto size = static_cast<std::uint32_t>(bytes.size());
    leaves_ = std::bit_ceil(std::size_t{size} + 1);
    if (tree_.size() < 2 * leaves_) {
      tree_.resize(2 * leaves_);
      parts_.resize(leaves_ + 1);
    }
    parts_[0].token = parts_[size + 1].token = kNoToken;
    for (std::uint32_t at = 1; at <= size; ++at) {
      parts_[at] = {static_cast<unsigned char>(bytes[at - 1]), at - 1, at + 1};
    }
    std::fill_n(&tree_[leaves_], leaves_, kNoMerge);
    for (std::uint32_t at = 1; at < size; ++at) {
      tree_[leaves_ + at] =
          candidate(at, rules.mergedBytes(parts_[at].token, parts_[at + 1].token));
    }
    for (std::size_t node = leaves_ - 1; node > 0; --node) {
      tree_[node] = std::min(tree_[2 * node], tree_[2 * node + 1]);
    }
  }

  /// Sets what the part `at` would merge into with the next, and gives the best merge of all.
  std::uint64_t offer(std::uint32_t at, Token merged) {
    std::uint64_t* const tree = tree_.data();
    std::uint64_t best = candidate(at, merged);
    for (std::size_t node = leaves_ + at; node > 1; node /= 2) {
      tree[node] = best;
      best = std::min(best, tree[node ^ 1]);
    }
    return best;
  }

  /// A row of tokens is the encoding of its bytes if each two neighbours are the encoding of
  /// theirs. So the encoding of a prefix can be extended by encoding its last few tokens again with
  /// more bytes, provided that the first of those tokens comes out the same.
  template <class Rules>
  std::size_t countByWindows(const Rules& rules, std::string_view piece) {
    std::vector<std::uint8_t> lengths;  // of the tokens of the first `done` bytes
    for (std::size_t done = 0, redo = 2; done < piece.size();) {
      const auto kept = lengths.end() - static_cast<std::ptrdiff_t>(std::min(redo, lengths.size()));
      const std::size_t overlap = std::accumulate(kept, lengths.end(), std::size_t{0});
      const std::string_view window =
          piece.substr(done - overlap, std::max(kWindow - 1, 2 * overlap));
      merge(rules, window);
      if (kept != lengths.begin() && lengthAt(0) != *kept) {
        redo *= 2;
        continue;
      }
      lengths.erase(kept, lengths.end());
      for (std::size_t offset = 0; offset < window.size(); offset += lengths.back()) {
        lengths.push_back(static_cast<std::uint8_t>(lengthAt(offset)));
      }
      done += window.size() - overlap;
      redo = 2;
    }
    return lengths.size();
  }

  std::vector<Part> parts_;          ///< a list, one for each byte, between two that never merge
  std::vector<std::uint64_t> tree_;  ///< a tournament of the parts' candidates
  std::size_t leaves_ = 0;
};

}  // namespace sluice::llm::bpe
