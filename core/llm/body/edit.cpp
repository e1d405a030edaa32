#include "llm/body/edit.hpp"

#include <vector>

#include "base/quote.hpp"

namespace sluice::llm {
namespace {

/// The text of each member of a valid object, key and value. Only simdjson's On-Demand parser tells
/// where they are.
std::vector<std::string_view> membersOf(std::string_view text) {
  const simdjson::padded_string padded(text);
  simdjson::ondemand::parser parser;
  simdjson::ondemand::document document = parser.iterate(padded);
  std::vector<std::size_t> starts;
  for (simdjson::ondemand::field field : document.get_object()) {
    starts.push_back(static_cast<std::size_t>(field.key().raw() - padded.data()) - 1);
  }
  std::vector<std::string_view> members;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::size_t end =
        i + 1 < starts.size() ? text.rfind(',', starts[i + 1]) : text.rfind('}');
    members.push_back(text.substr(starts[i], end - starts[i]));
  }
  return members;
}

std::string streamOptionsWithUsage(JsonObject body) {
  std::string member = R"("stream_options":{"include_usage":true)";
  if (const auto options = as<JsonObject>(body["stream_options"])) {
    for (const auto& [key, value] : *options) {
      if (key != "include_usage") member += ',' + quote(key) + ':' + simdjson::minify(value);
    }
  }
  return member + '}';
}

}  // namespace

std::string withMembers(std::string_view text, JsonObject parsed,
                        const std::function<bool(std::string_view)>& keep, std::string_view added) {
  std::string out = "{";
  out.reserve(text.size() + added.size() + 1);
  const auto append = [&out](std::string_view member) {
    if (out.size() > 1) out += ',';
    out += member;
  };
  auto field = parsed.begin();
  for (const std::string_view member : membersOf(text)) {
    if (keep(field.key())) append(member);
    ++field;
  }
  if (!added.empty()) append(added);
  out += '}';
  return out;
}

std::string editedForUpstream(std::string_view text, JsonObject parsed, const BodyFacts& facts) {
  const bool asksForUsage = facts.request.hidesUsage;
  if (facts.hasPriority || (asksForUsage && facts.hasStreamOptions)) {
    const auto keep = [asksForUsage](std::string_view key) {
      return key != "priority" && !(asksForUsage && key == "stream_options");
    };
    return withMembers(text, parsed, keep, asksForUsage ? streamOptionsWithUsage(parsed) : "");
  }
  if (!asksForUsage) return {};
  // The usual stream has nothing to remove, and needs no second parse.
  constexpr std::string_view kEnding = R"(,"stream_options":{"include_usage":true}})";
  std::string out;
  out.reserve(text.size() + kEnding.size());
  out.append(text.substr(0, text.rfind('}'))).append(kEnding);
  return out;
}

}  // namespace sluice::llm
