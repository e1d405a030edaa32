#pragma once

#include <string>

#include "base/traffic.hpp"
#include "net/http_server.hpp"

namespace sluice::gateway {

inline constexpr std::string_view kJsonType = "content-type: application/json\r\n";

/// An error that the gateway answers with itself, other than the Engine's refusals.
struct Rejection {
  int status = 400;
  std::string message;
  std::string_view code;  ///< OpenAI's; if empty, the usual one for the status
  std::string field;      ///< of the body, if one is at fault
};

/// Answers in the error body of `dialect`. `headers` are further whole lines.
void reject(const net::Responder& responder, Endpoint dialect, const Rejection& rejection,
            std::string headers = {});

}  // namespace sluice::gateway
