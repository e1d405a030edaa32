#include <future>
#include <random>

#include "dialects.hpp"
#include "plain_count.hpp"

namespace sluice::llm {
namespace {

std::string repeated(std::string_view unit, std::size_t times) {
  std::string text;
  for (std::size_t i = 0; i < times; ++i) text += unit;
  return text;
}

std::string drawnFrom(const std::vector<std::string_view>& parts, std::size_t count,
                      std::mt19937& dice) {
  std::string text;
  while (count-- > 0) text += parts[dice() % parts.size()];
  return text;
}

void requireSameAsPlainCount(const std::string& text) {
  INFO(text.substr(0, 400));
  REQUIRE(countTokens(TokenizerKind::O200kBase, text) ==
          bpe::plainCount<bpe::Pattern::O200k>(text));
  REQUIRE(countTokens(TokenizerKind::Cl100kBase, text) ==
          bpe::plainCount<bpe::Pattern::Cl100k>(text));
}

TEST_CASE("counts are tiktoken's") {
  const auto [text, o200k, cl100k] = GENERATE(table<std::string, int, int>({
      {"", 0, 0},
      {"Hello, world!", 4, 4},
      {"<|endoftext|>", 7, 7},
      {"I'm sure they'll say it's JOHN'S iPhone15, can't you tell?", 15, 18},
      {"def f(x):\n    return x**2  # square\n\n\n//* 1234567 */\r\n", 19, 19},
      {"छात्रवृत्ति के लिए आवेदन करने की अंतिम तिथि क्या है?", 16, 51},
      {"உதவித்தொகைக்கு விண்ணப்பிக்க கடைசி தேதி என்ன?", 17, 58},
      {"申请奖学金的截止日期是什么时候？", 10, 20},
      {"ما هو الموعد النهائي للتقديم على المنحة؟", 11, 28},
      {"👩🏽\u200d🚀 🇮🇳 ok", 12, 18},
      {"trailing \n  ", 4, 4},
      {repeated("a", 100'000), 12'500, 12'500},
      {repeated(" ", 100'000), 782, 782},
      {repeated("中", 33'333), 33'333, 33'333},
  }));
  INFO(text.substr(0, 100));
  CHECK(countTokens(TokenizerKind::O200kBase, text) == o200k);
  CHECK(countTokens(TokenizerKind::Upstream, text) == o200k);
  CHECK(countTokens(TokenizerKind::Cl100kBase, text) == cl100k);
}

TEST_CASE("megabytes of one character are counted") {
  CHECK(tokensIn(std::string(8'000'000, 'a')) == 1'000'000);
  CHECK(tokensIn(std::string(1'280'000, ' ')) == 10'000);
  CHECK(tokensIn(repeated("中", 400'000)) == 400'000);
}

TEST_CASE("blocks of ASCII split as single characters do, whatever bytes are among them") {
  const std::vector<std::string_view> ascii = {
      "a",   "the", "T",  "Q",  "'",  "'s",   "'LL", "'r", "e", "1",
      "234", " ",   "  ", "\t", "\n", "\r\n", "/",   ".",  "(", std::string_view("\0", 1)};
  std::vector<std::string_view> mixed = ascii;
  mixed.insert(mixed.end(), {"ſ", "中", "\u0301", "\u00a0", "\xff", "\xe4\xb8"});
  std::mt19937 dice(1);
  for (int round = 0; round < 1500; ++round) {
    requireSameAsPlainCount(drawnFrom(round % 3 == 0 ? mixed : ascii, dice() % 150, dice));
  }
}

TEST_CASE("a piece counted by windows has the count of the whole") {
  const auto parts =
      GENERATE(values<std::vector<std::string_view>>({{"a", "b"},
                                                      {"in", "ter", "nation", "al", "s"},
                                                      {" ", "        ", "\t"},
                                                      {"=", "--------", "*"},
                                                      {"的", "一", "是"}}));
  std::mt19937 dice(2);
  for (int round = 0; round < 5; ++round)
    requireSameAsPlainCount(drawnFrom(parts, 1000 + dice() % 3000, dice));
}

TEST_CASE("the bytes after a window may change tokens well before its end") {
  requireSameAsPlainCount(std::string(1020, 'a') + "loislct");
  requireSameAsPlainCount(std::string(1019, 'a') + "ehroroee");
}

TEST_CASE("threads count at once") {
  std::mt19937 dice(3);
  const std::string text = drawnFrom({"zq", " ", "xj", "ing", "中", "K"}, 20'000, dice);
  const std::int64_t expected = bpe::plainCount<bpe::Pattern::O200k>(text);
  std::array<std::future<std::int64_t>, 4> counts;
  for (auto& count : counts) count = std::async(std::launch::async, tokensIn, text);
  for (auto& count : counts) CHECK(count.get() == expected);
}

}  // namespace
}  // namespace sluice::llm
