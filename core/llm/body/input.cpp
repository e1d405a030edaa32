#include "llm/body/input.hpp"

#include <algorithm>
#include <bitset>

#include "llm/tokenizer.hpp"

namespace sluice::llm {
namespace {

// What a chat template adds.
constexpr std::int64_t kTokensPerMessage = 3;
constexpr std::int64_t kTokensPerRole = 1;
constexpr std::int64_t kTokensToStartReply = 3;

// Typical prices. The real ones depend on pixels, seconds and pages, and are charged on settling.
constexpr std::int64_t kImageTokens = 800;
constexpr std::int64_t kAudioTokens = 800;
constexpr std::int64_t kFileTokens = 2000;
constexpr std::int64_t kVideoTokens = 4000;

enum class PartRole : std::uint8_t {
  Text,
  Content,  ///< text, a part, or parts
  Output,   ///< the same, or anything else that a tool or a model gave
  Data,     ///< a tool's arguments, whose keys mean nothing here
  Media,
  Source,   ///< Anthropic's wrapper around media or a document's text
  Payload,  ///< media or text, as the part's type says
  Opaque,   ///< sealed by the server, which will open it
  Ignored,
};

struct PartKey {
  std::string_view name;
  PartRole role;
  std::int64_t tokens = 0;
};

/// The commonest first.
constexpr auto kPartKeys = std::to_array<PartKey>({
    {"role", PartRole::Text},
    {"content", PartRole::Content},
    {"type", PartRole::Ignored},
    {"text", PartRole::Text},
    {"name", PartRole::Text},
    {"arguments", PartRole::Data},
    {"input", PartRole::Data},
    {"tools", PartRole::Data},
    {"output", PartRole::Output},
    {"thinking", PartRole::Output},
    {"reasoning", PartRole::Output},
    {"reasoning_content", PartRole::Output},
    {"cache_control", PartRole::Ignored},
    {"status", PartRole::Ignored},
    {"detail", PartRole::Ignored},
    {"source", PartRole::Source},
    {"data", PartRole::Payload},
    {"result", PartRole::Payload},
    {"signature", PartRole::Opaque},
    {"encrypted_content", PartRole::Opaque},
    {"encrypted_index", PartRole::Opaque},
    {"image_url", PartRole::Media, kImageTokens},
    {"image", PartRole::Media, kImageTokens},
    {"images", PartRole::Media, kImageTokens},
    {"image_embeds", PartRole::Media, kImageTokens},
    {"input_audio", PartRole::Media, kAudioTokens},
    {"audio_url", PartRole::Media, kAudioTokens},
    {"audio", PartRole::Media, kAudioTokens},
    {"file", PartRole::Media, kFileTokens},
    {"file_data", PartRole::Media, kFileTokens},
    {"file_id", PartRole::Media, kFileTokens},
    {"file_url", PartRole::Media, kFileTokens},
    {"video_url", PartRole::Media, kVideoTokens},
    {"input_video", PartRole::Media, kVideoTokens},
});

std::string_view typeOfPart(JsonObject part) {
  return as<std::string_view>(part["type"]).value_or("");
}

/// The price of a part whose type says that it is media.
std::optional<std::int64_t> mediaTokensByType(JsonObject part) {
  const std::string_view type = typeOfPart(part);
  if (type == "image" || type == "input_image" || type == "image_generation_call")
    return kImageTokens;
  if (type == "audio" || type == "input_audio") return kAudioTokens;
  if (type == "redacted_thinking") return 0;
  return std::nullopt;
}

bool isDataUrl(std::string_view text) {
  return text.starts_with("data:") &&
         text.substr(0, 128).find(";base64,") != std::string_view::npos &&
         text.find(' ') == std::string_view::npos;
}

/// Search, code execution and the like, whose prompts and results the server adds by itself.
bool isServerTool(JsonObject tool) {
  const std::string_view type = typeOfPart(tool);
  return !type.empty() && type != "function" && type != "custom";
}

}  // namespace

void InputCounter::addMessages(Json messages, const FieldPath& path) {
  const auto list = checker_.read<JsonArray>(messages, path, "an array of messages");
  if (!list) return;
  otherTokens_ += kTokensToStartReply;
  std::size_t index = 0;
  for (const Json message : *list) {
    const FieldPath here = path.element(index++);
    const auto object = as<JsonObject>(message);
    if (!object) return checker_.refuse(here, "must be an object");
    otherTokens_ += kTokensPerMessage;
    addPart(*object, here, Shape::Known);
  }
}

void InputCounter::addTextOrMessages(Json input, const FieldPath& path) {
  if (input.is_array()) return addMessages(input, path);
  if (const auto text = checker_.read<std::string_view>(input, path, "a string or an array")) {
    otherTokens_ += kTokensPerMessage + kTokensPerRole + kTokensToStartReply;
    addText(*text);
  }
}

void InputCounter::addSystemPrompt(Json prompt, const FieldPath& path) {
  if (prompt.is_null()) return;
  if (!prompt.is_string() && !prompt.is_array())
    checker_.refuse(path, "must be a string or an array");
  otherTokens_ += kTokensPerMessage + kTokensPerRole;
  addContent(prompt, path, Shape::Known);
}

std::int64_t InputCounter::addPrompts(Json prompts, const FieldPath& path) {
  if (const auto text = as<std::string_view>(prompts)) {
    addText(*text);
    return 1;
  }
  const auto list = checker_.read<JsonArray>(prompts, path, "a string or an array");
  if (!list || list->size() == 0) return 1;
  if ((*list->begin()).is_number()) {
    addTokenIds(*list, path);
    return 1;
  }
  std::size_t count = 0;
  for (const Json prompt : *list) {
    const FieldPath here = path.element(count++);
    if (const auto text = as<std::string_view>(prompt)) {
      addText(*text);
    } else if (const auto ids = as<JsonArray>(prompt)) {
      addTokenIds(*ids, here);
    } else {
      checker_.refuse(here, "must be a string or an array of token ids");
    }
  }
  return static_cast<std::int64_t>(count);
}

void InputCounter::addTools(Json tools, const FieldPath& path) {
  const auto list = checker_.read<JsonArray>(tools, path, "an array");
  if (!list) return;
  for (const Json tool : *list) {
    if (const auto object = as<JsonObject>(tool); object && isServerTool(*object)) isRough_ = true;
    addData(tool);
  }
}

void InputCounter::addData(Json data) {
  if (const auto text = as<std::string_view>(data)) return addText(*text);
  if (!data.is_null()) addText(simdjson::minify(data));
}

void InputCounter::addHiddenContext(Json reference) {
  if (!reference.is_null()) isRough_ = true;
}

void InputCounter::addText(std::string_view text) {
  textTokens_ += countTokens(tokenizer_, text);
  if (transcript_ == nullptr) return;
  if (!transcript_->empty()) *transcript_ += '\n';
  *transcript_ += text;
}

void InputCounter::addMedia(std::int64_t tokens) {
  otherTokens_ += tokens;
  isRough_ = true;
}

void InputCounter::addContent(Json content, const FieldPath& path, Shape shape) {
  if (const auto text = as<std::string_view>(content)) return addText(*text);
  if (const auto part = as<JsonObject>(content)) return addPart(*part, path, shape);
  if (shape == Shape::Unknown && !content.is_array()) return;
  const auto parts = checker_.read<JsonArray>(content, path, "a string or an array of parts");
  if (!parts) return;
  std::size_t index = 0;
  for (const Json part : *parts) addContent(part, path.element(index++), shape);
}

void InputCounter::addPart(JsonObject part, const FieldPath& path, Shape shape) {
  std::bitset<kPartKeys.size()> seen;
  for (const auto& [name, value] : part) {
    const FieldPath here = path.member(name);
    const auto key = std::ranges::find(kPartKeys, name, &PartKey::name);
    if (key == kPartKeys.end()) {
      addUnknown(value, here);
      continue;
    }
    auto wasSeen = seen[static_cast<std::size_t>(key - kPartKeys.begin())];
    if (wasSeen) return checker_.refuse(here, "is repeated");
    wasSeen = true;
    if (value.is_null()) continue;
    switch (key->role) {
      case PartRole::Text:
        if (shape == Shape::Known && !value.is_string()) checker_.refuse(here, "must be a string");
        [[fallthrough]];
      case PartRole::Content: addContent(value, here, shape); break;
      case PartRole::Output: addContent(value, here, Shape::Unknown); break;
      case PartRole::Data: addData(value); break;
      case PartRole::Media: {
        const auto several = as<JsonArray>(value);
        const auto count = static_cast<std::int64_t>(several ? several->size() : 1);
        if (count > 0) addMedia(count * mediaTokensByType(part).value_or(key->tokens));
        break;
      }
      case PartRole::Source: addSource(value, part, here); break;
      case PartRole::Payload:
        if (const auto tokens = mediaTokensByType(part)) {
          addMedia(*tokens);
        } else {
          addUnknown(value, here);
        }
        break;
      case PartRole::Opaque: isRough_ = true; break;
      case PartRole::Ignored: break;
    }
  }
}

void InputCounter::addSource(Json source, JsonObject part, const FieldPath& path) {
  const auto object = as<JsonObject>(source);
  const auto type = object ? checker_.onlyMember(*object, path.member("type")) : std::nullopt;
  const std::string_view kind = type ? as<std::string_view>(*type).value_or("") : "";
  if (kind == "base64" || kind == "url" || kind == "file") {
    addMedia(mediaTokensByType(part).value_or(kFileTokens));
  } else {
    addUnknown(source, path);
  }
}

void InputCounter::addUnknown(Json value, const FieldPath& path) {
  if (const auto text = as<std::string_view>(value)) {
    return isDataUrl(*text) ? addMedia(kImageTokens) : addText(*text);
  }
  if (const auto part = as<JsonObject>(value)) return addPart(*part, path, Shape::Unknown);
  if (const auto list = as<JsonArray>(value)) {
    std::size_t index = 0;
    for (const Json element : *list) addUnknown(element, path.element(index++));
  }
}

void InputCounter::addTokenIds(JsonArray ids, const FieldPath& path) {
  std::size_t count = 0;
  for (const Json id : ids) {
    if (!id.is_uint64()) return checker_.refuse(path.element(count), "must be a token id");
    ++count;
  }
  otherTokens_ += static_cast<std::int64_t>(count);
}

}  // namespace sluice::llm
