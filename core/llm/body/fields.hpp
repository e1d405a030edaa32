#pragma once

// The top-level fields that the gateway reads, in every dialect.

#include <array>
#include <cstdint>
#include <string_view>

#include "base/traffic.hpp"

namespace sluice::llm {

enum class FieldRole : std::uint8_t {
  Model,
  Stream,
  StreamOptions,
  Cap,
  CapOrUnlimited,  ///< -1 lifts every other cap
  Choices,
  SafetyIdentifier,
  User,
  Metadata,
  Priority,  ///< vLLM's, which a client must not get to set
  Messages,
  TextOrMessages,
  SystemPrompt,
  Prompts,
  Tools,
  Data,
  HiddenContext,
};

using EndpointSet = unsigned;

constexpr EndpointSet setOf(Endpoint endpoint) {
  return 1U << indexOf(endpoint);
}

struct BodyField {
  std::string_view name;
  FieldRole role;
  EndpointSet endpoints;
};

/// The commonest first.
inline constexpr auto kBodyFields = [] {
  using enum FieldRole;
  constexpr EndpointSet kChat = setOf(Endpoint::Chat);
  constexpr EndpointSet kCompletions = setOf(Endpoint::Completions);
  constexpr EndpointSet kEmbeddings = setOf(Endpoint::Embeddings);
  constexpr EndpointSet kResponses = setOf(Endpoint::Responses);
  constexpr EndpointSet kMessages = setOf(Endpoint::Messages);
  constexpr EndpointSet kGenerating = kChat | kCompletions | kResponses | kMessages;
  constexpr EndpointSet kAll = kGenerating | kEmbeddings;
  return std::to_array<BodyField>({
      {"model", Model, kAll},
      {"messages", Messages, kChat | kMessages | kEmbeddings},
      {"max_tokens", Cap, kGenerating},
      {"stream", Stream, kGenerating},
      {"user", User, kAll},
      {"max_completion_tokens", Cap, kGenerating},
      {"max_output_tokens", Cap, kResponses},
      {"n_predict", CapOrUnlimited, kGenerating},
      {"stream_options", StreamOptions, kChat | kCompletions},
      {"n", Choices, kChat | kCompletions},
      {"n_cmpl", Choices, kChat | kCompletions},
      {"best_of", Choices, kChat | kCompletions},
      {"safety_identifier", SafetyIdentifier, kAll},
      {"metadata", Metadata, kAll},
      {"priority", Priority, kAll},
      {"prompt", Prompts, kCompletions},
      {"input", Prompts, kEmbeddings},
      {"content", Prompts, kEmbeddings},
      {"input", TextOrMessages, kResponses},
      {"system", SystemPrompt, kMessages},
      {"instructions", SystemPrompt, kResponses},
      {"tools", Tools, kChat | kResponses | kMessages},
      {"functions", Tools, kChat},
      {"response_format", Data, kChat},
      {"documents", Data, kChat},
      {"chat_template", Data, kChat},
      {"chat_template_kwargs", Data, kChat},
      {"suffix", Data, kCompletions},
      {"text", Data, kResponses},
      {"output_config", Data, kMessages},
      {"previous_response_id", HiddenContext, kResponses},
      {"conversation", HiddenContext, kResponses},
      {"prompt", HiddenContext, kResponses},
      {"prompt_embeds", HiddenContext, kCompletions},
      {"web_search_options", HiddenContext, kChat},
      {"mcp_servers", HiddenContext, kMessages},
  });
}();

}  // namespace sluice::llm
