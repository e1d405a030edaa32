#pragma once

#include <string>

#include "admission/decision.hpp"

namespace sluice::gateway {

/// A decision as the client will get it. Unlike the decision it may leave the Engine's thread.
struct Ruling {
  int status = 200;
  std::string headers;  ///< whole lines: the quota and the request's id, and a refusal's reason
  std::string body;     ///< a refusal's
  std::int64_t reservedOutput = 0;

  bool admits() const { return status == 200; }
};

/// Adds the lines that tell a client when to try again.
void appendRetryHeaders(std::string& lines, Duration wait, Duration preciseWait);

Ruling rulingOf(const Decision& decision, Endpoint dialect);

}  // namespace sluice::gateway
