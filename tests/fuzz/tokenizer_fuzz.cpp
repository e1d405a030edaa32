#include "fuzz.hpp"
#include "llm/plain_count.hpp"
#include "llm/tokenizer.hpp"

void sluice::fuzz(std::string_view input) {
  using namespace llm::bpe;
  require(llm::countTokens(TokenizerKind::O200kBase, input) == plainCount<Pattern::O200k>(input),
          "the fast paths give o200k_base's plain count");
  require(llm::countTokens(TokenizerKind::Cl100kBase, input) == plainCount<Pattern::Cl100k>(input),
          "the fast paths give cl100k_base's plain count");
}
