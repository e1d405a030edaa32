#pragma once

#include <algorithm>
#include <vector>

#include "llm/bpe/tables.hpp"

namespace sluice::llm::bpe {

/// Byte-pair encoding of one piece, in O(n log n): of all neighbours that have a rule, the pair of
/// lowest rank merges first, and of equals the leftmost. `Rules` has a Vocabulary's `mergedBytes`,
/// `ask` and `answer`.
class Merger {
public:
  /// Gives the number of tokens.
  template <class Rules>
  std::size_t merge(const Rules& rules, std::string_view bytes) {
    for (bool more = start(rules, bytes); more;) more = advance(rules);
    return tokens_;
  }

  /// `merge` in steps, each of which ends by asking the rules, and says whether another is due.
  template <class Rules>
  bool start(const Rules& rules, std::string_view bytes) {
    const auto size = static_cast<std::uint32_t>(bytes.size());
    tokens_ = size;
    leaves_ = std::bit_ceil(std::max(std::size_t{size} + 1, kLeastLeaves));
    if (parts_.size() <= leaves_) {
      tree_.resize(2 * leaves_);
      parts_.resize(leaves_ + 1);
    }
    Part* const parts = parts_.data();
    std::uint64_t* const tree = tree_.data();
    std::uint64_t* const leaves = tree + leaves_;
    std::fill_n(leaves, leaves_, kNoMerge);
    const auto byte = [bytes](std::uint32_t at) {
      return static_cast<unsigned char>(bytes[at - 1]);
    };
    for (std::uint32_t at = 1; at < size; ++at) {
      parts[at] = {byte(at), at - 1, at + 1};
      leaves[at] = candidate(at, rules.mergedBytes(byte(at), byte(at + 1)));
    }
    parts[size] = {byte(size), size - 1, size + 1};
    parts[0].token = parts[size + 1].token = kNoToken;
    for (std::size_t node = leaves_ - 1; node > 0; --node) {
      tree[node] = std::min(tree[2 * node], tree[2 * node + 1]);
    }
    return apply(rules, tree[1]);
  }

  template <class Rules>
  bool advance(const Rules& rules) {
    std::uint64_t* const tree = tree_.data();
    const std::array<std::uint32_t, 3> changed = {absorbed_, parts_[grown_].previous, grown_};
    const std::uint64_t withPrevious = candidate(changed[1], rules.answer(withPrevious_));
    const std::uint64_t withNext = candidate(changed[2], rules.answer(withNext_));
    const std::size_t leaves = leaves_;
    replay(tree, leaves + changed[0], kNoMerge);
    replay(tree, leaves + changed[1], withPrevious);
    return apply(rules, replay(tree, leaves + changed[2], withNext));
  }

  std::size_t tokens() const { return tokens_; }

  /// The token that starts at a byte, and its length.
  Token tokenAt(std::size_t offset) const { return parts_[offset + 1].token; }
  std::size_t lengthAt(std::size_t offset) const { return parts_[offset + 1].next - offset - 1; }

private:
  /// Most words get trees of one height, so that the loops over them are predicted.
  static constexpr std::size_t kLeastLeaves = 16;
  static constexpr std::uint64_t kNoMerge = std::uint64_t{kNoToken} << 32;

  struct Part {
    Token token;
    std::uint32_t previous;
    std::uint32_t next;
  };

  /// That the part `at` and the next would merge into `merged`. The least is the best.
  static std::uint64_t candidate(std::uint32_t at, Token merged) {
    return std::uint64_t{merged} << 32 | at;
  }

  /// Puts a new candidate in a leaf, and gives the best of all.
  static std::uint64_t replay(std::uint64_t* tree, std::size_t leaf, std::uint64_t best) {
    for (std::size_t node = leaf; node > 1; node /= 2) {
      tree[node] = best;
      best = std::min(best, tree[node ^ 1]);
    }
    return best;
  }

  template <class Rules>
  [[gnu::always_inline]] bool apply(const Rules& rules, std::uint64_t best) {
    if (best >= kNoMerge) return false;
    Part* const parts = parts_.data();
    const auto at = static_cast<std::uint32_t>(best);
    const auto token = static_cast<Token>(best >> 32);
    const Part part = parts[at];
    const std::uint32_t next = parts[part.next].next;
    withPrevious_ = rules.ask(parts[part.previous].token, token);
    withNext_ = rules.ask(token, parts[next].token);
    parts[at] = {token, part.previous, next};
    parts[next].previous = at;
    grown_ = at;
    absorbed_ = part.next;
    --tokens_;
    return true;
  }

  std::vector<Part> parts_;          ///< a list, one for each byte, between two that never merge
  std::vector<std::uint64_t> tree_;  ///< a tournament of the parts' candidates
  std::size_t leaves_ = 0;
  std::size_t tokens_ = 0;
  // The last merge, which the tree does not know of yet.
  std::uint32_t grown_ = 0;
  std::uint32_t absorbed_ = 0;
  MergeQuery withPrevious_{};
  MergeQuery withNext_{};
};

}  // namespace sluice::llm::bpe
