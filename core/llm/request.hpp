#pragma once

// What a request's body asks of the server, the same in every dialect.

#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "base/traffic.hpp"

namespace sluice::llm {

/// Arrays and objects may be nested this deep in a body.
inline constexpr std::size_t kMaxJsonDepth = 256;

/// Of a model or a user. Names are kept in decision records and as the keys of balances.
inline constexpr std::size_t kMaxNameBytes = 1024;

struct MeteredRequest {
  std::string model;  ///< empty if none was named
  std::string user;   ///< `safety_identifier`, else `user`, else `metadata.user_id`, else empty
  TokenizerKind tokenizer = TokenizerKind::O200kBase;  ///< as chosen for the model
  std::int64_t inputTokens = 0;                        ///< counted locally, whatever `tokenizer` is
  bool isRough = false;                   ///< it has media, or context that only the server sees
  std::optional<std::int64_t> maxOutput;  ///< the largest cap on each choice; 0 for embeddings
  std::int64_t prompts = 1;               ///< of completions and embeddings
  std::int64_t choices = 1;               ///< in all, over every prompt
  bool stream = false;
  bool hidesUsage = false;  ///< `editedBody` asks for a usage chunk that the client did not
  /// What to send upstream in place of the body. Empty if the body can go as it came.
  std::string editedBody;
};

/// Why a body cannot be metered. Neither part quotes the client's values.
struct BadRequest {
  std::string field;    ///< such as "messages[2].content"; empty if the whole body is at fault
  std::string message;  ///< a sentence that names the field
};

using TokenizerChoice = std::function<TokenizerKind(std::string_view model)>;

/// For any endpoint but `Passed`. May be called from any thread.
std::variant<MeteredRequest, BadRequest> meterRequest(Endpoint endpoint, std::string_view body,
                                                      const TokenizerChoice& tokenizerFor);

/// The `model` of a passed-on call, by which its upstream is chosen. Empty if it names none.
std::string modelOf(std::string_view body);

}  // namespace sluice::llm
