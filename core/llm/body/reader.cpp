#include "llm/body/reader.hpp"

#include <algorithm>
#include <bitset>

#include "base/chars.hpp"
#include "llm/body/fields.hpp"

namespace sluice::llm {
namespace {

constexpr std::int64_t kMaxChoices = 1'000'000;

/// A key as Go's decoder, and so Ollama, reads it: in any letter case, with Unicode's K and long s.
std::string foldedKey(std::string_view key) {
  std::string folded;
  while (!key.empty()) {
    const bool isKelvin = key.starts_with("\u212A");
    const bool isLongS = key.starts_with("\u017F");
    folded += isKelvin ? 'k' : isLongS ? 's' : chars::lower(key.front());
    key.remove_prefix(isKelvin ? 3 : isLongS ? 2 : 1);
  }
  return folded;
}

class BodyReader {
public:
  BodyReader(Endpoint endpoint, JsonObject body, const TokenizerChoice& tokenizerFor,
             FieldChecker& checker, std::string* transcript)
      : endpoint_(endpoint),
        checker_(checker),
        tokenizer_(tokenizerFor(as<std::string_view>(body["model"]).value_or(""))),
        input_(tokenizer_, checker, transcript) {
    for (const auto& [key, value] : body) readMember(key, value);
  }

  BodyFacts facts() && {
    MeteredRequest& request = facts_.request;
    request.tokenizer = tokenizer_;
    request.inputTokens = input_.tokens();
    request.isRough = input_.isRough();
    request.user = !safetyIdentifier_.empty() ? safetyIdentifier_
                   : !user_.empty()           ? user_
                                              : userId_;
    if (endpoint_ == Endpoint::Embeddings) {
      request.maxOutput = 0;
    } else {
      if (isUnlimited_) request.maxOutput.reset();
      request.choices =
          std::min(std::min(choicesEach_, kMaxChoices) * request.prompts, kMaxChoices);
    }
    const bool usageIsOptional = endpoint_ == Endpoint::Chat || endpoint_ == Endpoint::Completions;
    request.hidesUsage = request.stream && usageIsOptional && !includesUsage_;
    facts_.textTokens = input_.textTokens();
    return std::move(facts_);
  }

private:
  const BodyField* fieldNamed(std::string_view key) const {
    const auto found = std::ranges::find_if(kBodyFields, [&](const BodyField& field) {
      return field.name == key && (field.endpoints & setOf(endpoint_)) != 0;
    });
    return found == kBodyFields.end() ? nullptr : &*found;
  }

  void readMember(std::string_view key, Json value) {
    if (const BodyField* field = fieldNamed(key)) {
      auto wasSeen = seen_[static_cast<std::size_t>(field - kBodyFields.data())];
      if (wasSeen) return checker_.refuse({.key = field->name}, "is repeated");
      wasSeen = true;
      readField(field->role, value, {.key = field->name});
    } else if (std::ranges::any_of(key, [](unsigned char c) { return c < '_' || c > 'z'; })) {
      if (const BodyField* meant = fieldNamed(foldedKey(key))) {
        checker_.refuse({.key = meant->name}, "must be spelled in lower case");
      }
    }
  }

  void readField(FieldRole role, Json value, const FieldPath& path) {
    MeteredRequest& request = facts_.request;
    switch (role) {
      case FieldRole::Model: request.model = readName(value, path); break;
      case FieldRole::Stream: request.stream = readFlag(value, path); break;
      case FieldRole::StreamOptions: readStreamOptions(value, path); break;
      case FieldRole::Cap: readCap(value, path, 0); break;
      case FieldRole::CapOrUnlimited: readCap(value, path, -1); break;
      case FieldRole::Choices:
        choicesEach_ = std::max(choicesEach_, checker_.readCount(value, path, 1).value_or(1));
        break;
      case FieldRole::SafetyIdentifier: safetyIdentifier_ = readName(value, path); break;
      case FieldRole::User: user_ = readName(value, path); break;
      case FieldRole::Metadata: readMetadata(value, path); break;
      case FieldRole::Priority: facts_.hasPriority = true; break;
      case FieldRole::Messages: input_.addMessages(value, path); break;
      case FieldRole::TextOrMessages: input_.addTextOrMessages(value, path); break;
      case FieldRole::SystemPrompt: input_.addSystemPrompt(value, path); break;
      case FieldRole::Prompts: request.prompts = input_.addPrompts(value, path); break;
      case FieldRole::Tools: input_.addTools(value, path); break;
      case FieldRole::Data: input_.addData(value); break;
      case FieldRole::HiddenContext: input_.addHiddenContext(value); break;
    }
  }

  std::string_view readName(Json value, const FieldPath& path) {
    const auto name = checker_.read<std::string_view>(value, path, "a string").value_or("");
    if (name.size() <= kMaxNameBytes) return name;
    checker_.refuse(path, "must be at most " + std::to_string(kMaxNameBytes) + " bytes long");
    return {};
  }

  bool readFlag(Json value, const FieldPath& path) {
    return checker_.read<bool>(value, path, "true or false").value_or(false);
  }

  /// Which spelling a server obeys is not known, so the largest holds.
  void readCap(Json value, const FieldPath& path, std::int64_t least) {
    const std::optional<std::int64_t> cap = checker_.readCount(value, path, least);
    if (cap == -1) isUnlimited_ = true;
    facts_.request.maxOutput = std::max(facts_.request.maxOutput, cap);
  }

  std::optional<Json> readInner(Json outer, const FieldPath& inner) {
    const auto object = checker_.read<JsonObject>(outer, *inner.parent, "an object");
    return object ? checker_.onlyMember(*object, inner) : std::nullopt;
  }

  void readStreamOptions(Json value, const FieldPath& path) {
    facts_.hasStreamOptions = true;
    const FieldPath inner = path.member("include_usage");
    if (const auto flag = readInner(value, inner)) includesUsage_ = readFlag(*flag, inner);
  }

  void readMetadata(Json value, const FieldPath& path) {
    const FieldPath inner = path.member("user_id");
    if (const auto id = readInner(value, inner)) userId_ = readName(*id, inner);
  }

  Endpoint endpoint_;
  FieldChecker& checker_;
  TokenizerKind tokenizer_;
  InputCounter input_;
  BodyFacts facts_;
  std::bitset<kBodyFields.size()> seen_;
  std::string_view safetyIdentifier_;
  std::string_view user_;
  std::string_view userId_;
  std::int64_t choicesEach_ = 1;
  bool isUnlimited_ = false;
  bool includesUsage_ = false;
};

}  // namespace

BodyFacts readBody(Endpoint endpoint, JsonObject body, const TokenizerChoice& tokenizerFor,
                   FieldChecker& checker, std::string* transcript) {
  return BodyReader(endpoint, body, tokenizerFor, checker, transcript).facts();
}

}  // namespace sluice::llm
