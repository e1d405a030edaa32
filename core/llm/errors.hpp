#pragma once

// Errors in the shape that a dialect's clients expect. `Messages` is Anthropic's, and every other
// endpoint is OpenAI's.

#include <string>
#include <string_view>

#include "base/traffic.hpp"

namespace sluice::llm {

/// Its texts may hold any bytes.
struct ApiError {
  int status = 500;  ///< decides the error's `type`
  std::string_view message;
  std::string_view code;   ///< OpenAI's; if empty, the usual one for the status, or null
  std::string_view param;  ///< OpenAI's: the field at fault
};

std::string errorBody(Endpoint endpoint, const ApiError& error);

/// A whole server-sent event that makes the official SDKs raise the error in mid-stream.
std::string errorEvent(Endpoint endpoint, const ApiError& error);

}  // namespace sluice::llm
