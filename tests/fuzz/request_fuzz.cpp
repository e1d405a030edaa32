#include "fuzz.hpp"
#include "llm/counting.hpp"
#include "llm/request.hpp"

namespace sluice {
namespace {

auto meter(Endpoint endpoint, std::string_view body) {
  return llm::meterRequest(endpoint, body,
                           [](std::string_view) { return TokenizerKind::O200kBase; });
}

void checkBody(Endpoint endpoint, std::string_view body) {
  const auto result = meter(endpoint, body);
  if (const auto* bad = std::get_if<llm::BadRequest>(&result)) {
    return require(bad->message.find(bad->field) != std::string::npos, "a refusal names its field");
  }
  const auto& request = std::get<llm::MeteredRequest>(result);
  require(request.inputTokens >= 0 && request.maxOutput.value_or(0) >= 0 && request.choices >= 1,
          "no size is negative");
  if (const auto call = llm::countCallFor(endpoint, body)) {
    require(std::holds_alternative<llm::MeteredRequest>(meter(endpoint, call->body)),
            "a counting call is as valid as its request");
  }
  if (request.editedBody.empty()) return;
  const auto again = meter(endpoint, request.editedBody);
  const auto* edited = std::get_if<llm::MeteredRequest>(&again);
  require(edited != nullptr && edited->editedBody.empty(), "an edited body is valid and final");
  require(edited->inputTokens == request.inputTokens && edited->maxOutput == request.maxOutput &&
              edited->choices == request.choices && edited->model == request.model,
          "an edit leaves the cost alone");
}

}  // namespace

void fuzz(std::string_view input) {
  using enum Endpoint;
  for (const Endpoint endpoint : {Chat, Completions, Embeddings, Responses, Messages})
    checkBody(endpoint, input);
}

}  // namespace sluice
