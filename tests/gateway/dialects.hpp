#pragma once

// Requests, and what real servers answer to them, in each dialect.

#include <string>
#include <vector>

#include "base/traffic.hpp"
#include "support/http.hpp"

#define EACH_STREAMING_ENDPOINT \
  GENERATE(Endpoint::Chat, Endpoint::Completions, Endpoint::Responses, Endpoint::Messages)
#define EACH_ENDPOINT                                                                        \
  GENERATE(Endpoint::Chat, Endpoint::Completions, Endpoint::Embeddings, Endpoint::Responses, \
           Endpoint::Messages)

namespace sluice::test {

struct Ask {
  Endpoint endpoint = Endpoint::Chat;
  std::int64_t input = 20;  ///< tokens, with the dialect's overhead
  std::optional<std::int64_t> cap = 40;
  bool stream = false;
  std::string fields;  ///< more of the body, each with its comma after it
  std::string model = "m";

  std::string body() const;
  std::int64_t reserves() const { return input + (endpoint == Endpoint::Embeddings ? 0 : *cap); }
};

/// Embeddings report no output.
std::string plainReply(Endpoint endpoint, const Usage& usage);

/// A stream in three parts. Each `token` event carries one token.
struct Events {
  std::string opening;
  std::string token;
  std::string closing;

  std::string upTo(std::int64_t tokens) const;
};
Events eventsOf(Endpoint endpoint, const Usage& usage);

inline constexpr std::string_view kStreamHead =
    "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n";

/// Answers each request in its dialect, plain or streamed as it asks.
ScriptedServer::Script reporting(const Usage& usage);

/// Sends `bytes`, and then either closes or waits for the gateway to.
ScriptedServer::Script dyingAfter(std::string bytes);
ScriptedServer::Script stallingAfter(std::string bytes = {});

}  // namespace sluice::test
