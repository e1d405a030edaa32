#include <cmath>
#include <random>
#include <vector>

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include "llm/mock/renderer.hpp"

namespace sluice::llm {
namespace {

/// Of length one, as real ones are. It means nothing.
std::vector<float> mockVector(std::int64_t index, std::int64_t dimensions) {
  std::mt19937 random(static_cast<std::uint32_t>(index));
  const float size = 1 / std::sqrt(static_cast<float>(dimensions));
  std::vector<float> vector(static_cast<std::size_t>(dimensions));
  for (float& value : vector) value = random() % 2 == 0 ? size : -size;
  return vector;
}

std::string quotedBase64(const std::vector<float>& vector) {
  const std::size_t bytes = vector.size() * sizeof(float);
  std::string text((bytes + 2) / 3 * 4, 0);
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(vector.data()), static_cast<int>(bytes));
  return '"' + text + '"';
}

}  // namespace

std::string mockEmbeddings(const MockFacts& facts) {
  std::string out = R"({"object":"list","data":[)";
  for (std::int64_t index = 0; index < facts.choices; ++index) {
    const std::vector<float> vector = mockVector(index, facts.dimensions);
    out += fmt::format(
        R"({}{{"object":"embedding","index":{},"embedding":{}}})", index > 0 ? "," : "", index,
        facts.wantsBase64 ? quotedBase64(vector) : fmt::format("[{}]", fmt::join(vector, ",")));
  }
  out += fmt::format(R"(],"model":{0},"usage":{{"prompt_tokens":{1},"total_tokens":{1}}}}})",
                     facts.model, facts.usage.input);
  return out;
}

}  // namespace sluice::llm
