#pragma once

#include <iterator>

#include <fmt/format.h>

#include "llm/mock_reply.hpp"

namespace sluice::llm {

using MockFacts = MockReply::Facts;

/// How one dialect that generates text spells a reply.
struct MockRenderer {
  std::string (*plain)(const MockFacts&);
  void (*open)(const MockFacts&, std::string& out);
  void (*token)(const MockFacts&, std::int64_t position, std::string& out);
  void (*close)(const MockFacts&, std::string& out);
};

extern const MockRenderer kMockChat;
extern const MockRenderer kMockCompletions;
extern const MockRenderer kMockResponses;
extern const MockRenderer kMockMessages;

std::string mockEmbeddings(const MockFacts& facts);

/// The token at a position of every reply. It needs no escaping in JSON.
std::string_view mockWord(std::int64_t position);
std::string mockText(std::int64_t tokens);

/// An event named after its `type`, as Responses and Messages have. `rest` is any further members,
/// each after a comma.
void appendTypedEvent(std::string& out, std::string_view type, std::string_view rest);

}  // namespace sluice::llm
