#pragma once

#include "llm/body/checker.hpp"

namespace sluice::llm {

/// Adds up what the model will read. The dialects' messages, parts and tool calls differ in little
/// but their keys, so one walk serves all; a key that it does not know counts as text.
class InputCounter {
public:
  /// If there is a `transcript`, all text that is counted is added to it.
  InputCounter(TokenizerKind tokenizer, FieldChecker& checker, std::string* transcript)
      : tokenizer_(tokenizer), checker_(checker), transcript_(transcript) {}

  void addMessages(Json messages, const FieldPath& path);
  /// A user's text, or messages.
  void addTextOrMessages(Json input, const FieldPath& path);
  void addSystemPrompt(Json prompt, const FieldPath& path);
  /// A text, texts, token ids, or lists of ids. Gives the number of prompts.
  std::int64_t addPrompts(Json prompts, const FieldPath& path);
  void addTools(Json tools, const FieldPath& path);
  /// A string as itself, and anything else as its JSON text.
  void addData(Json data);
  /// Names something that the server will add.
  void addHiddenContext(Json reference);

  std::int64_t tokens() const { return textTokens_ + otherTokens_; }
  std::int64_t textTokens() const { return textTokens_; }
  bool isRough() const { return isRough_; }

private:
  /// Below a key that is not known, one that is may mean something else, and have any type.
  enum class Shape : std::uint8_t { Known, Unknown };

  void addText(std::string_view text);
  void addMedia(std::int64_t tokens);
  void addContent(Json content, const FieldPath& path, Shape shape);
  void addPart(JsonObject part, const FieldPath& path, Shape shape);
  void addSource(Json source, JsonObject part, const FieldPath& path);
  void addUnknown(Json value, const FieldPath& path);
  void addTokenIds(JsonArray ids, const FieldPath& path);

  TokenizerKind tokenizer_;
  FieldChecker& checker_;
  std::string* transcript_;
  std::int64_t textTokens_ = 0;
  std::int64_t otherTokens_ = 0;
  bool isRough_ = false;
};

}  // namespace sluice::llm
