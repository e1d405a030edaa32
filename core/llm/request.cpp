#include "llm/request.hpp"

#include "base/utf8.hpp"
#include "llm/body/edit.hpp"

namespace sluice::llm {
namespace {

std::string whyNotAnObject(simdjson::error_code error) {
  switch (error) {
    case simdjson::EMPTY: return "The request has no body. Send a JSON object.";
    case simdjson::INCORRECT_TYPE: return "The body must be a JSON object.";
    case simdjson::UTF8_ERROR: return "The body is not valid JSON: it is not UTF-8.";
    case simdjson::UNESCAPED_CHARS:
      return "The body is not valid JSON: a string has a raw line break or control character.";
    case simdjson::UNCLOSED_STRING: return "The body is not valid JSON: a string is never closed.";
    case simdjson::STRING_ERROR: return "The body is not valid JSON: a string has a bad escape.";
    case simdjson::NUMBER_ERROR: return "The body is not valid JSON: a number is malformed.";
    case simdjson::DEPTH_ERROR:
      return "The body's JSON is nested more than " + std::to_string(kMaxJsonDepth) + " deep.";
    case simdjson::CAPACITY:
    case simdjson::MEMALLOC: return "The body is too large to read.";
    default: return "The body is not valid JSON: check its commas, quotes and brackets.";
  }
}

}  // namespace

std::variant<MeteredRequest, BadRequest> meterRequest(Endpoint endpoint, std::string_view body,
                                                      const TokenizerChoice& tokenizerFor) {
  const std::string_view text = withoutByteOrderMark(body);
  const JsonDocument document(text);
  if (!document.root()) return BadRequest{.message = whyNotAnObject(document.error())};

  FieldChecker checker;
  BodyFacts facts = readBody(endpoint, *document.root(), tokenizerFor, checker);
  if (checker.fault()) return *checker.fault();
  std::string& edited = facts.request.editedBody;
  edited = editedForUpstream(text, *document.root(), facts);
  if (edited.empty() && text.size() != body.size()) edited = text;
  return std::move(facts.request);
}

std::string modelOf(std::string_view body) {
  const JsonDocument document(withoutByteOrderMark(body));
  if (!document.root()) return {};
  return std::string(
      as<std::string_view>((*document.root())["model"]).value_or("").substr(0, kMaxNameBytes));
}

}  // namespace sluice::llm
