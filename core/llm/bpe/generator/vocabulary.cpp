#include <memory>
#include <span>
#include <stdexcept>

#include <boost/unordered/unordered_flat_map.hpp>
#include <openssl/evp.h>
#include <zlib.h>

#include "llm/bpe/generator/generator.hpp"
#include "llm/bpe/merger.hpp"

namespace sluice::llm::bpe {
namespace {

std::string decodeBase64(std::string_view text) {
  std::string bytes(text.size(), 0);
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  if (size <= 0) throw std::runtime_error("a token is not base64");
  bytes.resize(static_cast<std::size_t>(size - std::ranges::count(text, '=')));
  return bytes;
}

/// Each token's bytes, by Token.
std::vector<std::string> readTokens(const std::string& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<std::string> tokens;
  for (std::array<char, 512> buffer; gzgets(file.get(), buffer.data(), buffer.size()) != nullptr;) {
    const std::string line = buffer.data();
    const std::size_t gap = line.find(' ');
    std::string token = decodeBase64(line.substr(0, gap));
    if (std::stoul(line.substr(gap + 1)) != tokens.size() || token.size() > kMaxTokenBytes ||
        (token.size() == 1) != (tokens.size() < 256)) {
      throw std::runtime_error(path + " has an unexpected token or rank");
    }
    tokens.push_back(std::move(token));
  }
  if (gzeof(file.get()) == 0 || tokens.size() < 256) throw std::runtime_error(path + " is damaged");
  for (std::size_t byte = 0; byte < 256; ++byte) tokens[byte][0] = static_cast<char>(byte);
  return tokens;
}

/// tiktoken's own rule, that two tokens merge if their bytes make a third, with one left out.
struct RulesByBytes {
  std::span<const std::string> tokens;
  boost::unordered_flat_map<std::string_view, Token> ranks;
  Token leftOut = kNoToken;

  Token mergedBytes(Token left, Token right) const { return answer(ask(left, right)); }
  static MergeQuery ask(Token left, Token right) { return {MergeRule::pairOf(left, right)}; }
  Token answer(const MergeQuery& query) const {
    const auto left = static_cast<Token>(query.pair >> kTokenBits);
    const auto right = static_cast<Token>(query.pair & kNoToken);
    if (left == kNoToken || right == kNoToken) return kNoToken;
    const auto found = ranks.find(std::string_view(tokens[left] + tokens[right]));
    return found == ranks.end() || found->second == leftOut ? kNoToken : found->second;
  }
};

/// In any text a token is formed by the merges that form it alone, so one rule for each suffices.
std::vector<MergeRule> mergeRules(std::span<const std::string> tokens) {
  RulesByBytes byBytes{.tokens = tokens};
  for (Token token = 0; token < tokens.size(); ++token) byBytes.ranks.emplace(tokens[token], token);
  std::vector<MergeRule> rules;
  Merger merger;
  for (Token token = 256; token < tokens.size(); ++token) {
    byBytes.leftOut = token;
    if (merger.merge(byBytes, tokens[token]) != 2) continue;
    const auto pair = MergeRule::pairOf(merger.tokenAt(0), merger.tokenAt(merger.lengthAt(0)));
    rules.push_back({pair << kTokenBits | token});
  }
  return rules;
}

/// Takes the slots that `index` gives the bucket's entries, if all of them are free.
template <class Entry>
bool claimSlots(const PerfectHash& index, const std::vector<Entry>& bucket,
                std::vector<bool>& taken) {
  for (std::size_t i = 0; i < bucket.size(); ++i) {
    const std::size_t slot = index.slotOf(bucket[i].hash());
    if (taken[slot]) {
      while (i-- > 0) taken[index.slotOf(bucket[i].hash())] = false;
      return false;
    }
    taken[slot] = true;
  }
  return true;
}

/// Finds each bucket a seed, the fullest first while there is most room, and gives the slots.
template <class Entry>
std::vector<Entry> arrange(const std::vector<Entry>& entries, PerfectHash& index) {
  index.slotCount = entries.size() + entries.size() / 6;
  std::vector<std::vector<Entry>> buckets(index.seeds.size());
  for (const Entry& entry : entries) buckets[PerfectHash::bucketOf(entry.hash())].push_back(entry);
  std::ranges::sort(buckets, std::greater(), &std::vector<Entry>::size);
  std::vector<bool> taken(index.slotCount);
  std::vector<Entry> slots(index.slotCount);
  for (const std::vector<Entry>& bucket : buckets) {
    if (bucket.empty()) break;
    std::uint16_t& seed = index.seeds[PerfectHash::bucketOf(bucket[0].hash())];
    while (!claimSlots(index, bucket, taken)) {
      if (++seed == 0) throw std::runtime_error("no seed separates a bucket's entries");
    }
    for (const Entry& entry : bucket) slots[index.slotOf(entry.hash())] = entry;
  }
  return slots;
}

template <class T>
std::string bytesOf(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace

std::string vocabularyTable(const std::string& path) {
  const std::vector<std::string> tokens = readTokens(path);
  const auto header = std::make_unique<VocabularyHeader>();
  header->bytePairs.fill(kNoToken);
  std::vector<PieceKey> keys;
  for (Token token = 0; token < tokens.size(); ++token) {
    const std::string& bytes = tokens[token];
    keys.push_back(PieceKey::of((bytes + std::string(sizeof(PieceKey), 0)).data(), bytes.size()));
    const auto byte = [&](std::size_t i) -> Token { return static_cast<unsigned char>(bytes[i]); };
    if (bytes.size() == 2) header->bytePairs[byte(0) << 8 | byte(1)] = token;
  }
  const auto pieces = arrange(keys, header->pieces);
  const auto merges = arrange(mergeRules(tokens), header->merges);
  return bytesOf(std::span(header.get(), 1)) + bytesOf(std::span(pieces)) +
         bytesOf(std::span(merges));
}

}  // namespace sluice::llm::bpe
