#pragma once

// What the mock backend puts on the wire. Its model decides how many tokens, and when.

#include <optional>
#include <string>

#include "base/time.hpp"
#include "llm/request.hpp"

namespace sluice::llm {

/// One reply. Each output token is a word that counts as one token in both vocabularies.
class MockReply {
public:
  /// `request` is `body` metered. Each of its choices gets `tokensEach` tokens.
  MockReply(Endpoint endpoint, const MeteredRequest& request, std::string_view body,
            std::int64_t tokensEach, std::uint64_t id, Time created);

  const Usage& usage() const { return facts_.usage; }

  /// The whole reply, as JSON.
  std::string plain() const;

  /// Appends the events that bring every choice up to `tokens` tokens: the opening ones on the
  /// first call, then one for each token.
  void streamTo(std::int64_t tokens, std::string& out);

  /// Appends the remaining tokens and the closing events.
  void finishStream(std::string& out);

  /// What the dialects' renderers work from.
  struct Facts {
    std::string model;  ///< as a JSON string
    std::uint64_t id = 0;
    std::int64_t created = 0;  ///< Unix seconds
    Usage usage;
    std::int64_t choices = 1;  ///< or embeddings
    std::int64_t tokensEach = 0;
    std::int64_t dimensions = 0;
    bool hitCap = false;
    bool wantsUsageChunk = false;
    bool wantsBase64 = false;
  };

private:
  Endpoint endpoint_;
  Facts facts_;
  std::int64_t sent_ = 0;
  bool opened_ = false;
};

/// Like a real server, the mock bounds the size of a reply. A request past that gets 400.
std::optional<BadRequest> mockRefusal(const MeteredRequest& request);

/// The body of `GET /v1/models`, which both OpenAI's and Anthropic's clients can read.
std::string mockModels();

/// The reply to a POST to one of the paths in "llm/counting.hpp". A BadRequest has status 400.
std::variant<std::string, BadRequest> mockCount(std::string_view path, std::string_view body);

}  // namespace sluice::llm
