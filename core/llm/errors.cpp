#include "llm/errors.hpp"

#include <algorithm>

#include <fmt/compile.h>

#include "base/quote.hpp"

namespace sluice::llm {
namespace {

struct ErrorNames {
  int status;
  std::string_view openAiType;
  std::string_view openAiCode;
  std::string_view anthropicType;
};

constexpr auto kErrorNames = std::to_array<ErrorNames>({
    {429, "rate_limit_error", "rate_limit_exceeded", "rate_limit_error"},
    {401, "authentication_error", "invalid_api_key", "authentication_error"},
    {403, "permission_error", "", "permission_error"},
    {404, "invalid_request_error", "", "not_found_error"},
    {413, "invalid_request_error", "request_too_large", "request_too_large"},
    {503, "server_error", "", "overloaded_error"},
    {504, "server_error", "", "timeout_error"},
    {529, "server_error", "", "overloaded_error"},
});

ErrorNames errorNamesFor(int status) {
  const auto found = std::ranges::find(kErrorNames, status, &ErrorNames::status);
  if (found != kErrorNames.end()) return *found;
  return status < 500 ? ErrorNames{status, "invalid_request_error", "", "invalid_request_error"}
                      : ErrorNames{status, "server_error", "", "api_error"};
}

std::string stringOrNull(std::string_view text) {
  return text.empty() ? "null" : quote(text);
}

/// The members of OpenAI's error object, but for its type.
std::string openAiDetails(const ApiError& error) {
  const std::string_view code =
      error.code.empty() ? errorNamesFor(error.status).openAiCode : error.code;
  return fmt::format(FMT_COMPILE(R"("message":{},"param":{},"code":{})"), quote(error.message),
                     stringOrNull(error.param), stringOrNull(code));
}

std::string openAiError(const ApiError& error) {
  return fmt::format(FMT_COMPILE(R"({{"type":"{}",{}}})"), errorNamesFor(error.status).openAiType,
                     openAiDetails(error));
}

}  // namespace

std::string errorBody(Endpoint endpoint, const ApiError& error) {
  if (endpoint != Endpoint::Messages) return R"({"error":)" + openAiError(error) + '}';
  return fmt::format(FMT_COMPILE(R"({{"type":"error","error":{{"type":"{}","message":{}}}}})"),
                     errorNamesFor(error.status).anthropicType, quote(error.message));
}

std::string errorEvent(Endpoint endpoint, const ApiError& error) {
  switch (endpoint) {
    case Endpoint::Messages: return "event: error\ndata: " + errorBody(endpoint, error) + "\n\n";
    case Endpoint::Responses:
      // The API puts the details at the top, but its SDKs raise only on a member named `error`.
      return fmt::format(
          "event: error\n"
          R"(data: {{"type":"error","sequence_number":0,{},"error":{}}})"
          "\n\n",
          openAiDetails(error), openAiError(error));
    default: return "data: " + errorBody(endpoint, error) + "\n\n";
  }
}

}  // namespace sluice::llm
