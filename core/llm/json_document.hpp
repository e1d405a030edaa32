#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include <simdjson.h>

namespace sluice::llm {

using Json = simdjson::dom::element;
using JsonArray = simdjson::dom::array;
using JsonObject = simdjson::dom::object;

/// A parsed object. Small ones share their thread's parser, so a thread has one at a time.
///
/// It takes all of JSON, where simdjson alone does not: half a surrogate pair, which JavaScript
/// sends when it cuts a string, reads as the replacement character, and a number too large for 64
/// bits as 1e18.
class JsonDocument {
public:
  explicit JsonDocument(std::string_view text);

  /// Nothing if the text is not a JSON object.
  const std::optional<JsonObject>& root() const { return root_; }
  simdjson::error_code error() const { return error_; }

private:
  std::unique_ptr<simdjson::dom::parser> ownParser_;
  std::optional<JsonObject> root_;
  simdjson::error_code error_;
};

/// The value, or the result of looking one up, if it is there and is a `T`.
template <class T, class Value>
std::optional<T> as(const Value& value) {
  T result{};
  return value.get(result) == simdjson::SUCCESS ? std::optional(result) : std::nullopt;
}

/// A count is clamped to this, so that no sum or product with a number of choices overflows.
inline constexpr std::int64_t kMaxCount = 1'000'000'000'000;

/// A number with no fraction, however it is spelled, clamped to plus or minus `kMaxCount`.
std::optional<std::int64_t> wholeNumber(Json value);

}  // namespace sluice::llm
